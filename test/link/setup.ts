import { afterAll, beforeAll, onTestFinished } from "vitest";
import { LocalRelay } from "../relay/local-relay.ts";
import { RelayProcess } from "../relay/relay-process.ts";
import { call } from "../support/model.ts";
import { Computer } from "./computer.ts";

function started(thing, atEnd = onTestFinished) {
  atEnd(() => thing.close(), 30_000);
  return thing.start();
}

export const startRelay = (...args) => started(new RelayProcess(...args));
export const startLocalRelay = (change) => started(new LocalRelay(change));
export const startComputer = (name, options) => started(new Computer(name, options));

/** Ann and Bob in one team, which Ann founded. With `relayArgs`, their relay is a real `straw-relay`. */
export async function pair({ ann: annOptions, bob: bobOptions, relayArgs } = {}, atEnd = onTestFinished) {
  const own = relayArgs ? new RelayProcess(...relayArgs) : new LocalRelay();
  const parts = [own, new Computer("ann", annOptions), new Computer("bob", bobOptions)];
  const [relay, ann, bob] = await Promise.all(parts.map((part) => started(part, atEnd)));
  await ann.create(relay);
  await ann.admit(bob);
  return { relay, ann, bob };
}

/** One pair for all tests of a file. It is filled in before the first. */
export function sharedPair(options) {
  const [shared, closers] = [{}, []];
  beforeAll(async () => void Object.assign(shared, await pair(options, (close) => closers.push(close))), 90_000);
  afterAll(() => Promise.all(closers.map((close) => close())), 30_000);
  return shared;
}

export const reply = (to, message = "Done") => call("tower_reply", { to, message });
export const done = (note) => call("tower_done", { note });

/** Their ally runs wait for good, which spares a test each one's pi. */
export const holdRuns = (...computers) => Promise.all(computers.map((computer) => computer.ask("pause")));
