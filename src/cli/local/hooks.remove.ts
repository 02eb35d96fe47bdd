import { replaceHooks, settingsPath } from "../claude/settings-file.ts";
import type { LocalCall } from "../local-command.ts";

export default async function remove({ input, print }: LocalCall<{ project?: boolean }>): Promise<undefined> {
  const file = settingsPath(input.project);
  const changed = replaceHooks(file, {});
  print({ file, changed }, changed ? `Removed the hooks from ${file}.` : `${file} holds none of Straw Boss's hooks.`);
}
