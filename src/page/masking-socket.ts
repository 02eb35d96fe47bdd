import { WebSocket } from "ws";

/** A screen may wrap a secret at any place, but only one of its ends is then broken. */
const endLength = 16;

/**
 * A WebSocket that blanks both ends of a secret in all that it sends, whichever command's answer holds it: a pane's
 * screen, a transcript, a command line. Lengths stay as they are, so the frame is still valid.
 */
export function maskingSocket(secretOf: () => string): typeof WebSocket {
  return class extends WebSocket {
    override send(frame: Uint8Array): void {
      const [bytes, secret] = [Buffer.from(frame), secretOf()];
      for (const end of [secret.slice(0, endLength), secret.slice(-endLength)])
        for (let at = bytes.indexOf(end); at >= 0; at = bytes.indexOf(end, at + endLength))
          bytes.fill("*", at, at + endLength);
      super.send(bytes);
    }
  } as typeof WebSocket;
}
