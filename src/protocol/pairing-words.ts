import type { PairingOffer } from "./commands/page.ts";

export function pairingWords({ code, origin, target }: PairingOffer): string {
  return [
    `On the phone, open ${origin} and enter ${code}. The code works once, within 10 minutes.`,
    `Your tunnel must forward to ${target}. With Tailscale: tailscale serve --bg ${target}`,
  ].join("\n");
}
