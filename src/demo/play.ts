import { once } from "node:events";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { TrainStatus } from "../../machines/train/views.ts";
import type { ServerStatus } from "../protocol/commands/server.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { NamedStep, Stage } from "./stage.ts";
import { checkCommand, features, request } from "./story.ts";

export interface Playing {
  say(text: string, value?: object): void;
  /** Slow enough to follow on the page. */
  paced: boolean;
  signal: AbortSignal;
}

const storyMs = 180_000;
const branches = Object.keys(features).map((name) => `sb/${name}`);

/** The story is told from the journal, so it says only what really happened. */
function narrate({ name, event, detail, refusal, from, to }: NamedStep): string | undefined {
  const entered = (state: string): boolean =>
    to.some((path) => path.includes(state)) && !from.some((path) => path.includes(state));
  if (event === "promote" && !refusal) return `${name} is promoted from member to main`;
  if (event === "dispatch")
    return refusal
      ? `${name} is refused a worker: ${refusal.reason.split(".")[0]}`
      : `${name} dispatches ${detail?.name} into a worktree`;
  if (event === "todo" && entered("plan.planned")) return `${name} has a plan, so the gate opens`;
  if (event === "result") return `${name} gets the result of ${detail?.name}`;
  return entered("departed") ? `${name} departs, and checks the merged commit` : undefined;
}

async function untilDecided(stage: Stage, steps: AsyncIterable<NamedStep>, { say }: Playing): Promise<TrainStatus> {
  let hasDeparted = false;
  for await (const step of steps) {
    const told = narrate(step);
    if (told) say(`  ${told}`, { step });
    hasDeparted ||= step.to.some((path) => path.includes("departed"));
    if (!hasDeparted) continue;
    const status = await stage.sb<TrainStatus>("train", "wait");
    if (status.cars.length === branches.length) return status;
  }
  throw new Refusal("demo-failed", "the story did not reach its end.");
}

/** Plays the story to the point where its branches have landed, and throws if they have not. */
export async function play(stage: Stage, playing: Playing): Promise<void> {
  const { say, paced, signal } = playing;
  const { url } = await stage.sb<ServerStatus>("up");
  say(`Watch it on the page: ${url}\n`, { url });
  await stage.sb("train", "init", "--check", checkCommand);
  await stage.commit("Set up the train");
  const steps = await stage.watchSteps(AbortSignal.any([signal, AbortSignal.timeout(storyMs)]));
  const decided = untilDecided(stage, steps, playing);
  const lead = stage.startPi("lead");
  const leadEnded = Promise.all([text(lead.stderr), once(lead, "exit")]).then(
    ([errors]) => `pi ended early. ${errors}`,
    () => "pi was not found. Install it: npm install -g @earendil-works/pi-coding-agent",
  );
  const failed = leadEnded.then((cause) => Promise.reject(new Refusal("demo-failed", cause)));
  const prompted = sleep(paced ? 5000 : 0).then(() =>
    lead.stdin.write(`${JSON.stringify({ type: "prompt", message: request })}\n`),
  );
  const [{ cars }] = await Promise.race([Promise.all([decided, prompted]), failed]);

  const merged = await stage.git("branch", "--merged", "main", "--format=%(refname:short)");
  const missing = branches.filter((branch) => !merged.split("\n").includes(branch));
  if (missing.length > 0)
    throw new Refusal("demo-failed", `${missing.join(", ")} did not land: ${JSON.stringify(cars)}`);
  const log = await stage.git("log", "--graph", "--format=%h %s", "main");
  say(`\nLanded on main: ${branches.join(", ")}\n\n${log}`, { landed: branches });
}
