import {
  decrypt,
  encrypt,
  exchangeKeys,
  hash,
  type KeyPair,
  keyPairsOf,
  randomBytes,
} from "../link/crypto/primitives.ts";

/** Well inside an envelope. A longer message goes in several frames. */
export const pieceBytes = 256 * 1024;
/** A frame that is lost shows only when the next one comes, so a quiet session sends empty ones. */
const pulseMs = 10_000;
const silenceMs = 3 * pulseMs;

export interface SealedFrame {
  number: number;
  sealed: Buffer;
}

/** What both ends know of a session. All of it goes into its keys. */
export interface Parties {
  session: string;
  team: string;
  controller: string;
  box: string;
}

export interface TunnelPorts {
  /** The longest message that it takes. */
  mostBytes: number;
  carry(frame: SealedFrame): void;
  /** If it throws, the tunnel breaks. */
  hear(message: Buffer): void;
  broke(): void;
}

/** Made for one session and never stored, so a device's seed does not open a recording of it. */
export const sessionKeyPair = (): KeyPair => keyPairsOf(randomBytes(32)).box;

/** Messages under one session's keys: each once and in order, or the session is over. */
export class Tunnel {
  readonly #keys: { receive: Buffer; send: Buffer };
  readonly #ports: TunnelPorts;
  readonly #pulse = setInterval(() => this.send(Buffer.alloc(0)), pulseMs).unref();
  readonly #silence = setTimeout(() => this.#break(), silenceMs).unref();
  #sent = 0;
  #heard = 0;
  #pieces: Buffer[] = [];
  #isClosed = false;

  /** Wipes `own`. With a public key that is no good, nothing will open. */
  constructor({ session, team, controller, box }: Parties, own: KeyPair, theirs: Buffer, ports: TunnelPorts) {
    this.#ports = ports;
    const bound = (key: Buffer): Buffer => hash("operate", [session, team, controller, box], key);
    try {
      const { receive, send } = exchangeKeys(own, theirs);
      this.#keys = { receive: bound(receive), send: bound(send) };
    } catch {
      this.#keys = { receive: randomBytes(32), send: randomBytes(32) };
    }
    own.secretKey.fill(0);
  }

  send(message: Uint8Array): void {
    for (let start = 0, isLast = false; !isLast && !this.#isClosed; start += pieceBytes) {
      isLast = start + pieceBytes >= message.length;
      const plain = Buffer.concat([Buffer.of(+isLast), message.subarray(start, start + pieceBytes)]);
      const number = ++this.#sent;
      this.#ports.carry({ number, sealed: encrypt(plain, Buffer.from(String(number)), this.#keys.send) });
    }
  }

  receive({ number, sealed }: SealedFrame): void {
    if (this.#isClosed || number <= this.#heard) return;
    try {
      // Opened under the number that is due, so the frame after a lost one does not open.
      const plain = decrypt(sealed, Buffer.from(String(++this.#heard)), this.#keys.receive);
      this.#silence.refresh();
      if (this.#pieces.push(plain.subarray(1)) * pieceBytes > this.#ports.mostBytes) throw new Error("too long");
      if (!plain[0]) return;
      const message = Buffer.concat(this.#pieces.splice(0));
      if (message.length > 0) this.#ports.hear(message);
    } catch {
      this.#break();
    }
  }

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#pulse);
    clearTimeout(this.#silence);
    for (const key of Object.values(this.#keys)) key.fill(0);
  }

  #break(): void {
    this.close();
    this.#ports.broke();
  }
}
