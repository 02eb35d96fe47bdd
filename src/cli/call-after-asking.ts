import { createInterface } from "node:readline/promises";
import { withAnswers } from "../protocol/link-questions.ts";
import type { LocalCall } from "./local-command.ts";

/** Asks on the terminal for what was left out, which keeps a token or an invite out of the shell's history. */
export async function callAfterAsking({ input, print, withServer }: LocalCall, command: string): Promise<undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const ask = (prompt: string): Promise<string> => terminal.question(`${prompt}: `);
  const completed = await withAnswers(command, input, ask).finally(() => terminal.close());
  const { result, text } = await withServer(({ client }) => client.call(command, completed, { text: true }));
  print(result, text);
}
