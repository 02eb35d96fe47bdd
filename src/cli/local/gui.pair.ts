import QRCode from "qrcode";
import { pairingWords } from "../../protocol/pairing-words.ts";
import type { LocalCall } from "../local-command.ts";

export default async function pair(call: LocalCall<{ origin?: string }>): Promise<undefined> {
  const offer = await call.withServer(({ client }) => client.request("gui.pair", call.input));
  // Not through `print`, which would take the colours out, and a camera needs dark on light.
  process.stdout.write(await QRCode.toString(offer.url, { type: "terminal", small: true }));
  call.print(offer, pairingWords(offer));
}
