import { printable } from "../../src/protocol/printable.ts";
import { type Answer, type AskInput, askResult, type Outcome, requestOfAsk } from "../../src/protocol/queue-view.ts";
import { Refusal } from "../../src/protocol/refusal.ts";
import { stoppedByBoss } from "../../src/protocol/start-server.ts";
import type { Membership } from "../membership.ts";
import type { Dialogs } from "./dialogs.ts";
import { race } from "./race.ts";

const [approve, reject, ownWords] = ["Approve", "Reject", "Type an answer…"];

async function askInTerminal(ui: Dialogs, ask: AskInput, signal: AbortSignal): Promise<Answer | null> {
  const { questions, takes } = requestOfAsk(ask);
  const title = printable(ask.question);
  if (takes.includes("allow")) {
    const choice = await ui.select(title, [approve, reject], { signal });
    if (choice !== reject) return choice === approve ? { verdict: "allow" } : null;
    return { verdict: "deny", reason: (await ui.input("What should change?", undefined, { signal })) ?? "" };
  }
  const options = questions[0]?.options ?? [];
  const labels = options.map(printable);
  const choice = labels.length > 0 ? await ui.select(title, [...labels, ownWords], { signal }) : ownWords;
  if (choice === undefined) return null;
  const picked = options[labels.indexOf(choice)];
  if (picked !== undefined) return { verdict: "pick", picks: [[picked]] };
  const text = await ui.input(title, undefined, { signal });
  return text?.trim() ? { verdict: "reply", text } : null;
}

/** pi has checked the shapes, but models also send a list as its JSON. */
function optionsOf(given: unknown): string[] {
  try {
    const options: unknown = typeof given === "string" ? JSON.parse(given) : (given ?? []);
    if (Array.isArray(options)) return options.map(String);
  } catch {
    // Refused below.
  }
  throw new Refusal("usage", "options must be a list of texts.");
}

/** `boss_ask` asks in this terminal too, so it also works while the server is down. */
export function offerBossAsk(membership: Membership, ui: Dialogs): void {
  membership.toolRunners.set("ask", async (given, signal) => {
    const ask = { ...(given as unknown as AskInput), options: optionsOf(given.options) };
    if (!ask.question.trim()) throw new Refusal("usage", "question: must not be empty");
    // In a one-shot run pi's dialogs return at once, as if the boss had closed them.
    const { hasUI } = membership.context;
    if (!hasUI && membership.line.isStopped()) throw stoppedByBoss("no-server");
    const inTerminal = async (over: AbortSignal): Promise<Outcome | null> => {
      const answer = await askInTerminal(ui, ask, over);
      return answer && { ...answer, by: "boss" };
    };
    const outcome = await race(membership, {
      command: "ask",
      input: ask,
      local: hasUI ? inTerminal : null,
      fromQueue: (answer) => answer,
      failsWithQueue: true,
      signal,
    });
    return { result: outcome, text: askResult(outcome) };
  });
}
