import { Refusal } from "../refusal.ts";
import type { Answer, ItemKind, Question, Request } from "./item.ts";

/** An answer as it was typed or clicked. */
export interface Given {
  answer?: string | undefined;
  edit?: string | undefined;
  reply?: string | undefined;
  pick?: (string | string[])[] | undefined;
}

/** A label goes before a number, since labels may be numbers. */
function optionNamed({ options }: Question, word: string): string | undefined {
  const wanted = word.trim();
  return (
    options.find((option) => option === word) ??
    options.find((option) => option.trim().toLowerCase() === wanted.toLowerCase()) ??
    (/^\d+$/.test(wanted) && !options.some((option) => /^\d+$/.test(option)) ? options[Number(wanted) - 1] : undefined)
  );
}

function optionsNamed(question: Question, words: string): string[] | null {
  const whole = optionNamed(question, words);
  if (whole !== undefined) return [whole];
  const parts = words.split(",").map((word) => optionNamed(question, word));
  return question.multiple && parts.every((part) => part !== undefined) ? parts : null;
}

function readPicks({ questions, takes }: Request, given: (string | string[])[]): Answer {
  if (questions.length === 0) throw new Refusal("wrong-answer", "this item has no options to pick from.");
  const perQuestion = questions.length === 1 ? [given] : given.map((entry) => [entry]);
  if (perQuestion.length !== questions.length)
    throw new Refusal("wrong-answer", `this item has ${questions.length} questions. Give one --pick for each.`);
  const picks = questions.map((question, index) => {
    const entries = perQuestion[index] ?? [];
    const picked = entries.flatMap((entry) =>
      Array.isArray(entry) ? entry : (optionsNamed(question, entry) ?? entry),
    );
    const fits = takes.includes("reply") || picked.every((label) => question.options.includes(label));
    if (fits && (picked.length === 1 || (picked.length > 1 && question.multiple))) return [...new Set(picked)];
    throw new Refusal("wrong-answer", `pick ${question.multiple ? "some" : "one"} of: ${question.options.join(", ")}.`);
  });
  return { verdict: "pick", picks };
}

/** Only the bare word allows, so that a sentence which starts with it never does. */
function readWords(request: Request, words: string): Answer {
  const { questions, takes } = request;
  const word = words.trim().toLowerCase();
  if (questions.length === 1 && questions[0] && optionsNamed(questions[0], words)) return readPicks(request, [words]);
  if (takes.includes("allow") && ["allow", "yes"].includes(word)) return { verdict: "allow" };
  if (takes.includes("deny") && word === "deny") return { verdict: "deny", reason: "" };
  if (takes.includes("reply")) return { verdict: "reply", text: words };
  if (questions.length > 0) return readPicks(request, [words]);
  if (word === "allow") return { verdict: "allow" };
  if (!takes.includes("allow")) return { verdict: "reply", text: words };
  return { verdict: "deny", reason: word === "no" ? "" : words.trim().replace(/^deny[\s:,]+/i, "") };
}

/** A permission that lists options, such as a deploy, is allowed by its first and denied by its last. */
function optionForVerdict({ questions: [question] }: Request, words: string): string | undefined {
  if (!question || optionsNamed(question, words)) return undefined;
  if (/^(allow|yes)$/i.test(words.trim())) return question.options.slice(0, -1)[0];
  return /^(no$|deny\b)/i.test(words.trim()) ? question.options.at(-1) : undefined;
}

/** Whether the item takes this kind of answer is for its chart to say. */
export function readAnswer(request: Request, { answer, edit, reply, pick }: Given, kind?: ItemKind): Answer {
  const besidesEdit = edit !== undefined && answer?.trim().toLowerCase() === "allow" ? undefined : answer;
  if ([besidesEdit, edit, reply, pick].filter((part) => part !== undefined).length !== 1)
    throw new Refusal("usage", "give one answer: allow, deny and a reason, a text, --edit or --pick.");
  if (edit !== undefined) return { verdict: "edit", command: edit };
  if (reply !== undefined) return { verdict: "reply", text: reply };
  if (pick) return readPicks(request, pick);
  const words = answer ?? "";
  return readWords(request, (kind === "permission" && optionForVerdict(request, words)) || words);
}
