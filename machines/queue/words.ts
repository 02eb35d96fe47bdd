import type { Question, QueueItem } from "./item.ts";

const namesShown = 8;

export function idleLine(idle: readonly QueueItem[]): string {
  const names = idle.slice(0, namesShown).map(({ name }) => name);
  return `${idle.length} idle: ${names.join(", ")}${idle.length > namesShown ? ", …" : ""}`;
}

/** Why the usual answers do not apply, if they do not. */
export function askerNote({ asker, takes, dismissable }: QueueItem): string {
  if (asker === "released") return "It went on in auto mode. Your answer reaches it as a message.";
  if (asker === "inPane") return "Its hook no longer waits. Answer in its pane.";
  return !dismissable && takes.every((verdict) => verdict === "deny") ? "Answer in its pane." : "";
}

function questionLines({ text, options, hints, multiple }: Question): string {
  const numbered = options.map(
    (option, index) => `  ${index + 1}. ${option}${hints?.[index] ? `: ${hints[index]}` : ""}`,
  );
  return [`${text}${multiple ? " (one or more)" : ""}`.trim(), ...numbered].filter(Boolean).join("\n");
}

export const onlyRepeatsQuestions = ({ text, questions }: QueueItem): boolean =>
  text === questions.map((question) => question.text).join("\n");

/** All that is asked, with numbered options. */
export function itemBody(item: QueueItem): string {
  const { text, questions } = item;
  return [!onlyRepeatsQuestions(item) && text, ...questions.map(questionLines), askerNote(item)]
    .filter(Boolean)
    .join("\n\n");
}
