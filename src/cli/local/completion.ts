import { cliCommands } from "../../protocol/command-line.ts";
import { complete } from "../../protocol/complete.ts";
import { Refusal } from "../../protocol/refusal.ts";
import type { LocalCall } from "../local-command.ts";

/** Each asks `sb` itself at every Tab, so it never goes stale. Where that has no word, the shell offers files. */
const scripts = new Map([
  [
    "bash",
    `_sb() { local IFS=$'\\n'; COMPREPLY=($(sb completion bash --line="\${COMP_LINE:0:COMP_POINT}")); }\ncomplete -o default -F _sb sb`,
  ],
  ["zsh", `_sb() { compadd -- \${(f)"$(sb completion zsh --line="\${words[1,CURRENT]}")"} || _files }\ncompdef _sb sb`],
  [
    "fish",
    `function _sb; sb completion fish --line=(commandline -cp | string collect); end\ncomplete -c sb -n '_sb | string length -q' -f -a '(_sb)'`,
  ],
]);

export default async function completion({
  input,
  print,
  withServer,
}: LocalCall<{ shell: string; line?: string }>): Promise<undefined> {
  const script = scripts.get(input.shell);
  if (!script)
    throw new Refusal(
      "usage",
      `there is no completion for ${input.shell}. Use one of: ${[...scripts.keys()].join(", ")}.`,
    );
  if (input.line === undefined) return void print(script, script);
  const typed = input.line.replaceAll(/(\s|\\\n)+/g, " ").replace(/^ ?\S+ ?(--json )?/, "");
  const found = await complete(typed, cliCommands, () => withServer(({ client }) => client.request("actor.ls", {})));
  const position = typed.split(" ").length - 1;
  const words = [...new Set(found.flatMap(({ value }) => value.split(" ")[position] ?? []))];
  print(words, words.join("\n"));
}
