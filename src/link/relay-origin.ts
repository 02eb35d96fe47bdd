import { Refusal } from "../../machines/refusal.ts";

/** URL has normalised every spelling of these by now. */
const loopback = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Decided from the text alone, before any lookup or connection. */
export function relayOrigin(text: string): string {
  const url = URL.parse(text.trim());
  if (!url || !/^https?:$/.test(url.protocol) || url.href !== `${url.origin}/`) {
    throw new Refusal("bad-relay", "a relay is given by its origin alone, such as https://relay.example.org.");
  }
  if (url.protocol === "http:" && !loopback.test(url.hostname)) {
    throw new Refusal(
      "plain-relay",
      `${url.origin} is plain text, and not on loopback. Put it behind TLS, and use https://.`,
    );
  }
  return url.origin;
}
