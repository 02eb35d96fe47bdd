import { createInterface } from "node:readline";
import { withAnswers } from "../protocol/link-questions.ts";
import type { LocalCall } from "./local-command.ts";

/** Reads what was left out from standard input, which keeps a token or an invite off the command line. */
export async function callAfterAsking({ input, print, withServer }: LocalCall, command: string): Promise<undefined> {
  const reader = createInterface({ input: process.stdin, output: process.stdin.isTTY ? process.stderr : undefined });
  const lines = reader[Symbol.asyncIterator]();
  async function ask(prompt: string): Promise<string | undefined> {
    if (process.stdin.isTTY) {
      reader.setPrompt(`${prompt}: `);
      reader.prompt();
    }
    return (await lines.next()).value;
  }
  const completed = await withAnswers(command, input, ask).finally(() => reader.close());
  const { result, text } = await withServer(({ client }) => client.call(command, completed, { text: true }));
  print(result, text);
}
