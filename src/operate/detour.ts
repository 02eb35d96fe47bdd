import { groupOf } from "../../actors/runtime/registry.ts";
import { Refusal } from "../../machines/refusal.ts";
import { findContact } from "../link/find.ts";
import type { NetChange } from "../protocol/commands/actor.ts";
import type { RequestFrame } from "../protocol/frames.ts";
import type { Call } from "../server/handler.ts";
import type { Net } from "../server/net.ts";
import type { Remote } from "./remote.ts";
import { isParted, type Remotes } from "./remotes.ts";
import { targetOf } from "./target.ts";

type AnyCall = Call<unknown, unknown>;

/** Sends the boss's commands for `name@box` to that box, and puts the boxes' actors into the page's feed. */
export function detour({ core, link }: Net, remotes: Remotes): Net["dispatcher"]["detour"] {
  function remoteOf(box: string, who?: string): Remote {
    const contacts = link.teams.all();
    if (/^[0-9a-f]{32}$/.test(box) && !contacts.some(({ device }) => device === box))
      throw new Refusal("not-in-team", isParted);
    const { device, name } = findContact(contacts, box);
    const remote = remotes.find(device, who);
    if (remote) return remote;
    throw new Refusal("no-session", `${name} cannot be operated: it is offline, or it is no box.`);
  }

  function withBoxes(call: AnyCall): AnyCall {
    let isFirst = true;
    const send = (item: unknown): void => {
      const change = item as NetChange;
      const afar = isFirst ? remotes.watch(call.send, call.signal) : [];
      isFirst = false;
      call.send(afar.length > 0 ? { ...change, actors: [...change.actors, ...afar] } : change);
    };
    return { ...call, send };
  }

  function forward({ id: key, command }: RequestFrame, call: AnyCall, remote: Remote, own: object): Promise<unknown> {
    return remote.request(
      command,
      { ...(call.input as object), ...own },
      { key, signal: call.signal, send: call.send },
    );
  }

  /** A local agent's name may hold an @ too, and so may a folder's. */
  function isLocal(who: string): boolean {
    if (who.lastIndexOf("@") < 1 || who.includes("/")) return true;
    const { actors } = core.runtime;
    return actors.groupSize(groupOf.name(who)) > 0 || actors.ended(1, who).length > 0;
  }

  return (request, call, handler) => {
    const { command } = request;
    const { role, door } = call.caller;
    // An agent has no say on a box.
    if (role !== "boss") return handler.run(call);
    const input = call.input as { boxes?: boolean; box?: string };
    if (command === "net.watch") return handler.run((input.boxes ?? door !== "socket") ? withBoxes(call) : call);
    if (command === "operate.audit" && input.box)
      return forward(request, call, remoteOf(input.box), { box: undefined });
    const target = targetOf(command, input);
    if (!target || isLocal(target.who)) return handler.run(call);
    const at = target.who.lastIndexOf("@");
    const who = target.who.slice(0, at);
    return forward(request, call, remoteOf(target.who.slice(at + 1), who), { [target.field]: who });
  };
}
