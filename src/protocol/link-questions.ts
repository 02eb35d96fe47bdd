interface Question {
  field: string;
  prompt: string;
  /** What an empty answer means. */
  usual?: string;
}

const dir: Question = { field: "dir", prompt: "Project folder", usual: "." };

const questions: Readonly<Record<string, readonly Question[]>> = {
  "link.create": [dir, { field: "token", prompt: "One-time token (from straw-relay token)" }],
  "link.join": [{ field: "invite", prompt: "Invite" }, dir],
};

/** The input, with an answer for each token, invite or folder that was left out. No answer ends the asking. */
export async function withAnswers(
  command: string,
  input: Record<string, unknown>,
  ask: (prompt: string) => Promise<string | undefined>,
): Promise<Record<string, unknown>> {
  const completed = { ...input };
  for (const { field, prompt, usual } of questions[command] ?? []) {
    if (completed[field] !== undefined) continue;
    const answer = await ask(usual ? `${prompt} [${usual}]` : prompt);
    if (answer === undefined) break;
    completed[field] = answer.trim() || usual;
  }
  return completed;
}
