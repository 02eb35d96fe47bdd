import * as z from "zod";
import type { CarView, CheckView, Departure, LineView, TrainStatus, TrainView } from "../../../machines/train/views.ts";
import { anyone, type CommandTable, returns, sessions } from "../command.ts";
import { noInput, textField } from "../fields.ts";

export type { TrainStatus };

export interface TrainSetUp extends LineView {
  file: string;
  /** What was guessed, and what to do next. */
  notes: string[];
}

export interface TrainLog {
  cars: CarView[];
  trains: TrainView[];
}

const repo = z.string().min(1).max(4096).optional().describe("The repository, if not that of the current folder");
const branch = z.string().trim().min(1).max(250);
const note = z.string().trim().max(2000).optional();
const command = textField.max(4000).optional();
const reading = { callers: anyone, repeatable: true };
const crew = ["boss", ...sessions] as const;

const carCommand = {
  input: z.strictObject({ branch, note: note.describe("Why"), repo }),
  callers: crew,
  output: returns<CarView>(),
};

export const trainCommands = {
  "train.init": {
    help: "Write the repository's train rules, or change them",
    input: z.strictObject({
      check: command.describe("The command that must pass; by default one from the project's files"),
      base: branch.optional().describe("The branch that cars land on"),
      slots: z.int().min(1).max(16).optional().describe("Checks that may run side by side"),
      setup: command.describe("Installs dependencies; runs again when a lock file changes"),
      squash: z.boolean().optional().describe("One commit per car, and no merge commits"),
      review: z.boolean().optional().describe("A reviewer subagent may veto each car"),
      pullRequest: z.boolean().optional().describe("Land through a pull request, by gh"),
      deploy: command.describe("Deploys what has landed, once you approve"),
      repo,
    }),
    callers: ["boss"],
    output: returns<TrainSetUp>(),
    repeatable: true,
    cli: { words: "train init" },
  },
  "train.add": {
    help: "Queue branches, each at its present commit",
    input: z.strictObject({
      branches: z.array(branch).min(1).max(1000),
      after: z.array(branch).max(100).optional().describe("A queued branch that must land first"),
      alone: z.boolean().optional().describe("Ride without other cars"),
      replaces: z.array(branch).max(100).optional().describe("A dropped branch whose commits it carries on purpose"),
      note: note.describe("For the merge commit and the integrator"),
      repo,
    }),
    callers: crew,
    output: returns<CarView[]>(),
    cli: { words: "train add", positional: ["branches..."] },
  },
  "train.withdraw": {
    ...carCommand,
    help: "Take a car out of the queue or off its train",
    cli: { words: "train withdraw", positional: ["branch"] },
  },
  "train.hold": {
    ...carCommand,
    help: "Keep a car from riding until it is released",
    cli: { words: "train hold", positional: ["branch"] },
  },
  "train.release": {
    ...carCommand,
    help: "Let a held car ride",
    cli: { words: "train release", positional: ["branch"] },
  },
  "train.return": {
    ...carCommand,
    help: "Send a car back to its author",
    cli: { words: "train return", positional: ["branch"] },
  },
  "train.depart": {
    help: "Send the waiting cars off now, and let a held train try again",
    input: z.strictObject({ repo }),
    callers: crew,
    output: returns<Departure>(),
    cli: { words: "train depart" },
  },
  "train.status": {
    ...reading,
    help: "Show the cars and the trains",
    input: z.strictObject({ repo }),
    output: returns<TrainStatus>(),
    cli: { words: "train status" },
  },
  "train.wait": {
    ...reading,
    help: "Wait until no train can move any further. A held train exits with 1",
    input: z.strictObject({ repo }),
    output: returns<TrainStatus>(),
    stream: returns<string>(),
    waits: true,
    cli: { words: "train wait", local: "always" },
  },
  "train.log": {
    ...reading,
    help: "Show past trains with their rounds of checks",
    input: z.strictObject({
      branch: branch.optional().describe("Only this branch's cars and their trains"),
      limit: z.int().min(1).max(200).default(10).describe("How many trains"),
      repo,
    }),
    output: returns<TrainLog>(),
    cli: { words: "train log", positional: ["branch"], short: { limit: "n" } },
  },
  "train.output": {
    ...reading,
    help: "Print the end of a check's log",
    input: z.strictObject({ check: z.string().max(100).describe("Its id, from train log") }),
    output: returns<CheckView & { tail: string }>(),
    cli: { words: "train output", positional: ["check"] },
  },
  "train.ls": {
    ...reading,
    help: "List the repositories that have trains",
    input: noInput,
    output: returns<LineView[]>(),
    cli: { words: "train ls" },
  },
  "train.car": {
    help: "An agent's door onto the train",
    input: z.object({
      action: z.enum(["add", "withdraw", "status", "hold", "release", "return", "depart"]),
      branch: z.string().trim().max(250).optional(),
      note,
    }),
    callers: sessions,
    output: returns<CarView[] | CarView | TrainStatus | Departure>(),
    tool: {
      name: "train_car",
      description: "Queue a committed branch to be checked and landed. hold, release, return, depart: integrator only.",
    },
  },
} satisfies CommandTable;
