import { existsSync } from "node:fs";
import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { InputOf } from "../src/protocol/client.ts";
import { trustedResources } from "../src/protocol/trusted-resources.ts";

const needTrust = [...trustedResources.map((name) => join(".pi", name)), join(".agents", "skills")];

export function launcherFactsOf(context: ExtensionContext): InputOf<"subagent.start">["launcher"] {
  const nameOf = ({ provider, id }: { provider: string; id: string }): string => `${provider}/${id}`;
  // pi calls a folder trusted when it holds nothing to ask about. That is no answer for a child to inherit.
  const wasAsked = needTrust.some((path) => existsSync(join(context.cwd, path)));
  return {
    model: context.model ? [nameOf(context.model), context.thinkingLevel].filter(Boolean).join(":") : null,
    models: context.modelRegistry.getAvailable().map(nameOf),
    trusted: wasAsked ? context.isProjectTrusted() : null,
  };
}
