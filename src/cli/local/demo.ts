import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { play } from "../../demo/play.ts";
import { ScriptedModel } from "../../demo/scripted-model.ts";
import { Stage } from "../../demo/stage.ts";
import { files, hurried, nextTurn } from "../../demo/story.ts";
import type { LocalCall } from "../local-command.ts";

const turnMs = 1800;

export default async function demo({ dist, print }: LocalCall): Promise<undefined> {
  const paced = process.env.CI !== "true";
  const ending = new AbortController();
  const { signal } = ending;
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => ending.abort());
  // `sb` exits when its output closes, which here would leave the scratch net running.
  process.stdout.removeAllListeners("error").on("error", () => ending.abort());
  const say = (text: string, value?: object): void => print(value ?? { text }, text);
  const model = new ScriptedModel((request) => sleep(paced ? turnMs : 0, nextTurn(request)));
  const stage = new Stage(dist);
  say("Real pi processes work on a scratch repository. The model is scripted, so no key is used and nothing is spent.");
  try {
    await stage.build(model, paced ? files : { ...files, ...hurried });
    await play(stage, { say, paced, signal });
    if (paced) say("The page stays up for you to look around. Ctrl+C ends the demo and removes everything.");
    if (paced && !signal.aborted) await once(signal, "abort");
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await stage.strike();
    model.close();
  }
}
