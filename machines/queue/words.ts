import type { QueueItem } from "./item.ts";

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

/** All that is asked, with numbered options. */
export function itemBody(item: QueueItem): string {
  const questions = item.questions.map(({ text, options, multiple }) =>
    [
      `${text}${multiple ? " (one or more)" : ""}`.trim(),
      ...options.map((option, index) => `  ${index + 1}. ${option}`),
    ]
      .filter(Boolean)
      .join("\n"),
  );
  return [item.text, ...questions, askerNote(item)].filter(Boolean).join("\n\n");
}
