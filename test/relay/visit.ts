import { onTestFinished } from "vitest";
import { RelayLine } from "../../src/link/relay-line.ts";
import { Changes } from "../support/changes.ts";
import { helloOf } from "./swarm.ts";

/** Connects one device. Resolves once it is welcomed or waits for its inviter, and rejects with the relay's refusal. */
export function visit(relay, team, device, hello = {}) {
  const [entered, ended] = [Promise.withResolvers(), Promise.withResolvers()];
  const [frames, changes] = [[], new Changes()];
  const hears = (type, fits = () => true) =>
    changes.until(
      () => frames.find((frame) => frame.type === type && fits(frame)),
      () => `a ${type} frame`,
    );
  const line = new RelayLine(relay.origin, {
    hello: (challenge) => helloOf(team, device, challenge, hello),
    hear(frame) {
      frames.push(frame);
      changes.notify();
      if (["welcome", "waiting"].includes(frame.type)) entered.resolve({ line, frames, hears, ended: ended.promise });
    },
    lost(why) {
      line.close();
      entered.reject(why);
      ended.resolve(why);
    },
  });
  onTestFinished(() => line.close());
  return entered.promise;
}
