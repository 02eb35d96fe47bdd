import * as z from "zod";
import { Refusal } from "../../machines/refusal.ts";

const mostRelays = 8;
const mostLength = 1000;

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

/** A team's addresses are one text, as they are typed: origins in the order of trying, with commas between. */
export function originsIn(relays: string): string[] {
  const origins = new Set((relays.match(/[^\s,]+/g) ?? [""]).map(relayOrigin));
  if (origins.size > mostRelays) throw new Refusal("bad-relay", `a team has at most ${mostRelays} relay addresses.`);
  return [...origins];
}

/** The same addresses, checked and in their one spelling. */
export const relayList = (relays: string): string => originsIn(relays).join(",");

/** Checked lists as one, as far as there is room. */
export function relaysJoined(...lists: string[]): string {
  const origins = [...new Set(lists.filter(Boolean).flatMap(originsIn))].slice(0, mostRelays);
  while (origins.join(",").length > mostLength) origins.pop();
  return origins.join(",");
}

/** As an invite or the roster carries them. Whoever uses an invite's checks them, and says what is wrong. */
export const relayTextField = z.string().max(mostLength);
export const relayListField = relayTextField.refine((relays) => {
  try {
    return relayList(relays) === relays;
  } catch {
    return false;
  }
});
