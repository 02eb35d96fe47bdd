import type { Admission } from "../../claude/admission.ts";
import { type ClaudeServices, claudeEvents } from "../../claude/events.ts";
import type { claudeCommands } from "../../protocol/commands/claude.ts";
import type { Handlers } from "../handler.ts";
import type { Net } from "../net.ts";

export function claudeHandlers(net: Net, admission: Admission, parts: ClaudeServices): Handlers<typeof claudeCommands> {
  const { requests, courier, gate, pulses } = parts;
  const events = claudeEvents(net, parts);

  return {
    "claude.event": {
      async run(call) {
        const { input, caller } = call;
        const onEvent = events.get(input.payload.hook_event_name);
        if (!onEvent) return { output: null };
        const session = await admission.admit(caller, input.payload);
        if (session.ended) return { output: null };
        const reply = await call.finish(() => {
          pulses.heard(session, input.payload);
          return onEvent({ ...input, session, caller, signal: call.signal });
        });
        return reply ?? { output: null };
      },
    },
    "claude.wait": {
      async run({ input: { payload }, caller, signal }) {
        const session = await admission.admit(caller, payload);
        await gate.opened(session, payload, signal);
        if (!session.ended) pulses.restart(session.id);
        return null;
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
