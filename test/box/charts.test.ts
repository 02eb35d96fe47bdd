import { expect, test } from "vitest";
import { dispatchMachine } from "../../machines/box/dispatch.ts";
import { relayedMachine } from "../../machines/box/relayed.ts";
import { unitMachine } from "../../machines/box/unit.ts";
import { unitOutcomes } from "../../machines/box/views.ts";
import { explore } from "../support/reach.ts";

const plain = (...types) => types.map((type) => ({ type }));

test("every state of a unit is reached, and none is done or has a head before git has said so", () => {
  const { paths, unreached } = explore(unitMachine, {
    input: {},
    events: [
      ...plain("revoke", "prepared", "closed", "tidied", "retry", "giveUp"),
      ...[null, "no"].map((objection) => ({ type: "admit", facts: { objection, queued: 0 } })),
      { type: "slot", facts: { free: 1 } },
      { type: "stop", by: "ann" },
      { type: "mainLost", reason: "its pi ended" },
      { type: "mainJoined", main: "s" },
      { type: "mainRested", facts: { expectsAnswer: false } },
      { type: "inspected", hasLeftovers: false, facts: { isAtRest: true } },
      { type: "pushed", head: "f", hasLeftovers: false },
      { type: "job.failed", job: "any", reason: "no" },
    ],
    distinguish: ({ outcome, run, head }) => [outcome, run, head],
  });
  expect(unreached).toEqual([]);
  const delivered = paths.filter(({ state }) => state.matches({ ended: "done" }) || state.context.head);
  expect(new Set(delivered.map(({ steps }) => steps.at(-1).event.type))).toEqual(new Set(["pushed", "tidied"]));
  expect(delivered.filter(({ state }) => state.context.outcome === "revoked")).toEqual([]);
});

test("every lasting state of a dispatch and of a relayed item is reached", () => {
  const finished = unitOutcomes.flatMap((outcome) => [null, "f"].map((head) => ({ type: "finished", outcome, head })));
  const events = [
    ...plain("queued", "started", "lost", "gitFailed", "fetched", "answered", "dismissed", "withdrawn"),
    ...finished,
  ];
  expect(explore(dispatchMachine, { input: {}, events }).unreached).toEqual(["back"]);
  expect(explore(relayedMachine, { input: {}, events }).unreached).toEqual([]);
});
