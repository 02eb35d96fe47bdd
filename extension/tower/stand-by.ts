import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Pushes } from "../../src/protocol/agent-types.ts";
import { withoutIdentity } from "../../src/protocol/environment.ts";
import { reasonOf } from "../../src/protocol/refusal.ts";
import type { Membership } from "../membership.ts";
import { processFacts } from "../process-facts.ts";

const command = "sb-wake";
/** pi's own adapters that call `onPayload` before they send, and take a `fetch`. */
const stopsAtPayload = ["anthropic-messages", "openai-completions", "openai-responses"];

function takeEnvironment(environment: Pushes["wake"]["environment"]): void {
  const agentFolder = process.env.PI_CODING_AGENT_DIR;
  for (const name of Object.keys(withoutIdentity(process.env))) delete process.env[name];
  Object.assign(process.env, environment, { PI_CODING_AGENT_DIR: agentFolder });
}

/** pi loads a provider's code at its first request. This one has no key, and ends as its payload is built. */
async function loadProvider({ model, modelRegistry }: ExtensionContext): Promise<void> {
  if (!model || !stopsAtPayload.includes(model.api)) return;
  if (modelRegistry.getRegisteredProviderIds().includes(model.provider)) return;
  const stop = (): Promise<never> => Promise.reject(new Error("nothing is to be sent"));
  const messages = [{ role: "user" as const, content: "-", timestamp: 0 }];
  await modelRegistry.streamSimple(model, { messages }, { apiKey: "none", onPayload: stop, fetch: stop }).result();
}

/** A process's first `fetch` is slow. A `data:` address runs most of it, and reaches no network. */
async function warmFetch(): Promise<void> {
  const request = { method: "POST", headers: { accept: "*/*" }, body: "-", signal: new AbortController().signal };
  await (await fetch("data:,-", request)).text();
}

/**
 * Makes a spare the pi of a run. pi builds a session's settings, credentials and tools anew when it switches to
 * it, for the folder that the file's header names. The new session connects by itself.
 */
export function standBy(membership: Membership): void {
  const { pi, context } = membership;
  if (!processFacts.launch) return;
  let isWaking = false;

  membership.onPush("wake", ({ stage, cwd, transcript, environment }) => {
    if (isWaking) return;
    isWaking = true;
    const header = { ...context.sessionManager.getHeader(), id: crypto.randomUUID(), timestamp: new Date(), cwd };
    // Only a command's context can switch sessions.
    pi.registerCommand(command, {
      async handler(_, commandContext) {
        try {
          if (processFacts.launch?.startsWith("0:")) await Promise.allSettled([loadProvider(context), warmFetch()]);
          process.chdir(cwd);
          takeEnvironment(environment);
          mkdirSync(dirname(transcript), { recursive: true, mode: 0o700 });
          if (!existsSync(transcript)) writeFileSync(transcript, `${JSON.stringify(header)}\n`);
          const { cancelled } = await commandContext.switchSession(transcript);
          if (cancelled) throw new Error("another extension cancelled the switch");
        } catch (error) {
          console.error(`sb: the spare could not take its session: ${reasonOf(error)}`);
          process.exit(1);
        }
      },
    });
    // Not before: until then, a hello from this session must still say that it is the spare's.
    membership.untilEnd(() => {
      processFacts.launch = processFacts.launch?.replace(/^\d+/, String(stage));
    });
    pi.sendUserMessage(`/${command}`, { expandPromptTemplates: true });
  });
}
