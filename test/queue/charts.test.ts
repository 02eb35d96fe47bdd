import { expect, test } from "vitest";
import { autoMachine } from "../../machines/auto/chart.ts";
import { itemMachine } from "../../machines/queue/machine.ts";
import { readAnswer } from "../../machines/queue/read-answer.ts";
import { explore } from "../support/reach.ts";

const plain = [
  "skipEnded",
  "dismiss",
  "withdraw",
  "answeredInPane",
  "askerLeft",
  "askerReturned",
  "auto.on",
  "auto.off",
];
const events = [
  ...plain.map((type) => ({ type })),
  { type: "answer", verdict: "allow", facts: { isRepeat: false } },
  { type: "skip", ms: 1 },
  { type: "towerReplied", basis: "entry" },
];

const unreachedBy = (kind, inAuto, raisedInAuto = false) =>
  explore(itemMachine, { input: { kind, inAuto, raisedInAuto, takes: ["allow"] }, events }).unreached;

test("an item reaches every state, but a tower decides only a question, and auto mode leaves a parked kind alone", () => {
  const [question, permission] = [unreachedBy("question", "release"), unreachedBy("permission", "refuse")];
  // An item leaves `raised` in the step that makes it.
  expect(question.filter((state) => permission.includes(state))).toEqual(["raised"]);
  expect(unreachedBy("plan", "release")).toContain("closed.decided");
  expect(unreachedBy("permission", "refuse", true)).toContain("closed.answered");
  expect(unreachedBy("permission", "park", true)).toEqual([
    "raised",
    "open.asker.released",
    "closed.decided",
    "closed.refused",
  ]);
});

test("auto mode reaches every state", () => {
  const switches = [null, 2].map((until) => ({ type: "on", at: 1, until }));
  expect(
    explore(autoMachine, { input: null, events: [...switches, { type: "off" }, { type: "timeUp" }] }).unreached,
  ).toEqual([]);
});

test("only the bare word allows, and a label goes before a number", () => {
  const permission = { questions: [], takes: ["allow", "edit", "deny"] };
  const choice = (options, multiple = false, takes = ["pick"]) => ({ questions: [{ options, multiple }], takes });
  expect(readAnswer(permission, { answer: " Allow " })).toEqual({ verdict: "allow" });
  expect(readAnswer(permission, { answer: "allow only reads" })).toEqual({
    verdict: "deny",
    reason: "allow only reads",
  });
  expect(readAnswer(permission, { answer: "allow", edit: "ls" })).toEqual({ verdict: "edit", command: "ls" });
  expect(() => readAnswer(permission, { answer: "deny", edit: "ls" })).toThrow("give one answer");
  expect(readAnswer(choice(["2", "4"]), { answer: "2" }).picks).toEqual([["2"]]);
  expect(readAnswer(choice(["a, b", "c", "d"], true), { answer: "1, d" }).picks).toEqual([["a, b", "d"]]);
  expect(() => readAnswer(choice(["a", "b"]), { pick: ["a", "b"] })).toThrow("pick one of: a, b");
  expect(readAnswer(choice(["a"], false, ["pick", "reply", "deny"]), { answer: "deny guests access" }).verdict).toBe(
    "reply",
  );
});
