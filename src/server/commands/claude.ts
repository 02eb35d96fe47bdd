import type { ClaudeCourier } from "../../../actors/claude/courier.ts";
import type { Admission } from "../../claude/admission.ts";
import { claudeEvents } from "../../claude/events.ts";
import type { ClaudeRequests } from "../../claude/requests.ts";
import type { claudeCommands } from "../../protocol/commands/claude.ts";
import type { Handlers } from "../handler.ts";
import type { Net } from "../net.ts";

export function claudeHandlers(
  net: Net,
  { admission, requests, courier }: { admission: Admission; requests: ClaudeRequests; courier: ClaudeCourier },
): Handlers<typeof claudeCommands> {
  const events = claudeEvents(net, requests, courier);

  return {
    "claude.event": {
      async run(call) {
        const { input, caller } = call;
        const onEvent = events.get(input.payload.hook_event_name);
        if (!onEvent) return { output: null };
        const session = await admission.admit(caller, input.payload);
        if (session.ended) return { output: null };
        return (
          (await call.finish(() => onEvent({ ...input, session, caller, signal: call.signal }))) ?? { output: null }
        );
      },
    },
    "claude.listen": {
      async run({ input, caller, signal }) {
        const session = await admission.admit(caller, input.payload);
        return session.ended ? null : courier.listen(session.id, signal);
      },
    },
    "claude.taken": {
      run({ input, caller }) {
        const session = admission.known(caller, input.payload);
        if (session) net.core.mail.settle(session.id, input.ids, "delivered");
        return null;
      },
    },
    "claude.answeredInPane": {
      run({ input: { payload, ticket }, caller }) {
        const session = admission.known(caller, payload);
        if (session) requests.answeredInPane(session.id, payload, ticket);
        return null;
      },
    },
  };
}
