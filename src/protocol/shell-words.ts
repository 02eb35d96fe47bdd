/** The text of a here-document, after the rest of the line that opens it. */
const hereDocument = /(?<!<)<<-? ?(['"]?)([A-Z_]\w*)\1(.*)(?:\n(?!\t*\2$).*)*(?:\n.*)?/gm;
/** A comment; a word, with its quotes and escapes; or what parts two commands. */
const piece = /#.*|((?:'[^']*'?|"(?:\\[\s\S]|[^"\\])*"?|\\.|[^\s;&|()`'"\\])+)|\\\n|([;&|()`\n])/g;
const quoting = /'([^']*)'?|"((?:\\[\s\S]|[^"\\])*)"?|\\(.)/g;
/** Keywords, assignments, and programs that run the rest of their words, with their flags and numbers. */
const prelude =
  /^(?:[{!]|if|then|elif|else|while|until|do|time|timeout|nice|nohup|env|exec|command|xargs|\w+=.*|-.*|\d[\d.]*[smh]?)$/s;

/** The words of each command in a shell line, from its program on. Nothing is expanded. */
export function commandsOf(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const [, word, separator] of line.replaceAll(hereDocument, "$3").matchAll(piece)) {
    const words = commands.at(-1) ?? [];
    if (separator) commands.push([]);
    else if (word && (words.length > 0 || !prelude.test(word))) words.push(word.replaceAll(quoting, "$1$2$3"));
  }
  return commands.filter((words) => words.length > 0);
}

/** A pattern is the first words of a command. A `*` at a word's end stands for any rest of that word. */
export function isHeavy(line: string, patterns: readonly string[]): boolean {
  const fits = (wanted: string, word: string | undefined): boolean =>
    wanted.endsWith("*") ? (word?.startsWith(wanted.slice(0, -1)) ?? false) : word === wanted;
  const starts = patterns.map((pattern) => pattern.trim().split(/\s+/));
  return commandsOf(line).some((words) =>
    starts.some((start) => start.every((wanted, index) => fits(wanted, words[index]))),
  );
}

/** A quick look, which errs towards true. */
export const removesWorktree = (line: string): boolean => line.includes("worktree") && line.includes("remove");

/** A command's program and verb. Its arguments stay out of the journal, since they can hold secrets. */
export function labelOf(words: readonly string[]): string {
  const [program = "", verb = ""] = words.filter((word) => !word.includes("="));
  return `${program} ${/^[a-z:-]{1,20}$/.test(verb) ? verb : ""}`.trim().slice(0, 200);
}

export const labelOfLine = (line: string): string => labelOf(line.trim().split(/\s+/));
