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

/**
 * The first pattern that a command of the line fits. A pattern is the first words of a command, and a `*` at a
 * word's end stands for any rest of that word.
 */
export function heavyPatternOf(line: string, patterns: readonly string[]): string | undefined {
  const fits = (wanted: string, word: string | undefined): boolean =>
    wanted.endsWith("*") ? (word?.startsWith(wanted.slice(0, -1)) ?? false) : word === wanted;
  const commands = patterns.length > 0 ? commandsOf(line) : [];
  return patterns.find((pattern) => {
    const start = pattern.trim().split(/\s+/);
    return commands.some((words) => start.every((wanted, index) => fits(wanted, words[index])));
  });
}

/** A quick look, which errs towards true. */
export const removesWorktree = (line: string): boolean => line.includes("worktree") && line.includes("remove");
