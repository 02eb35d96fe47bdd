import type { JSX } from "preact";
import QRCode from "qrcode";

const quietZone = 4;

export function QrCode({ text, label }: { text: string; label: string }): JSX.Element {
  const { size, data } = QRCode.create(text).modules;
  const squares = [...data].map((dark, at) => (dark ? `M${at % size} ${Math.floor(at / size)}h1v1h-1z` : ""));
  const side = size + 2 * quietZone;
  return (
    <svg class="qr" viewBox={`${-quietZone} ${-quietZone} ${side} ${side}`} role="img" aria-label={label}>
      <path d={squares.join("")} />
    </svg>
  );
}
