import type { Core } from "../../../actors/core.ts";
import type { Actor } from "../../../actors/runtime/actor.ts";
import { Refusal } from "../../../machines/refusal.ts";
import type { agentCommands } from "../../protocol/commands/agent.ts";
import type { Caller, Handlers } from "../handler.ts";

export function callingAgent({ actor }: Caller): Actor {
  if (!actor) throw new Refusal("forbidden", "only an agent can call this.");
  return actor;
}

export function agentHandlers({ presence, mail }: Core): Handlers<typeof agentCommands> {
  return {
    "agent.report": {
      run({ input, caller }) {
        const agent = callingAgent(caller);
        presence.kindOf(agent).report(agent, input);
        return null;
      },
    },
    "agent.delivered": {
      run({ input, caller }) {
        mail.settle(callingAgent(caller).id, input.ids, "delivered");
        return null;
      },
    },
  };
}
