import { answerWords, type Outcome, type Request } from "./item.ts";

export interface AskInput {
  question: string;
  options?: string[] | undefined;
  kind?: "question" | "plan" | undefined;
}

/** A plan with options is a choice between plans, and is picked like a question. */
export function requestOfAsk({ question, options = [], kind }: AskInput): Request {
  const questions = options.length > 0 ? [{ text: "", options, multiple: false }] : [];
  if (kind === "plan" && options.length === 0)
    return { text: question, questions, command: null, takes: ["allow", "deny"] };
  return { text: question, questions, command: null, takes: options.length > 0 ? ["pick", "reply"] : ["reply"] };
}

/** What `boss_ask` returns to the model. */
export function askResult(outcome: Outcome | null): string {
  if (!outcome) return "The boss closed this without an answer. Take nothing as approved.";
  const who = outcome.operator ? `The operator ${JSON.stringify(outcome.operator.name)}` : "The boss";
  if (outcome.verdict === "allow") return `${who} approved the plan.`;
  if (outcome.verdict !== "deny") return `${who} answered: ${answerWords(outcome)}`;
  if (outcome.by === "auto") return outcome.reason;
  return `${who} rejected the plan${outcome.reason ? `: ${outcome.reason}` : "."}`;
}
