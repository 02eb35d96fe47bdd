import { paneOf } from "../../../actors/hosts/pane-of.ts";
import { findActor } from "../../../actors/presence/directory.ts";
import type { Actor } from "../../../actors/runtime/actor.ts";
import { plainName } from "../../../machines/hosts/plain-name.ts";
import type { HostKind } from "../../../machines/hosts/workspace.ts";
import { oneLine } from "../../../machines/one-line.ts";
import { Refusal } from "../../../machines/refusal.ts";
import { kindOfRole } from "../../../machines/subagent/kind.ts";
import { foreignPlan } from "../../hosts/foreign-todos.ts";
import { claimsOf } from "../../hosts/hosts.ts";
import { configFileOf, editConfig, snippets } from "../../hosts/sidebar-config.ts";
import { typedPath } from "../../link/project-folder.ts";
import type { hostsCommands, SidebarSetup } from "../../protocol/commands/hosts.ts";
import { shellQuote } from "../../protocol/shell-quote.ts";
import type { Call, Handlers } from "../handler.ts";
import type { Net } from "../net.ts";
import { callingAgent } from "./agent.ts";
import { sessionOf } from "./session.ts";

type SidebarCall = Call<{ host?: HostKind | undefined; file?: string | undefined }>;

const reloadWords = ({ host, file }: SidebarSetup): string =>
  host === "herdr" ? "herdr server reload-config" : `tmux source-file ${shellQuote(file)}`;

export function hostsHandlers(net: Net): Handlers<typeof hostsCommands> {
  const { actors } = net.core.runtime;
  const { sessions } = net;
  const agent = ({ input, caller }: Call<{ who: string }, never>): Actor => findActor(actors, input.who, caller.actor);
  const done = (): null => null;

  function setupOf({ input, caller }: SidebarCall): SidebarSetup {
    const claim = claimsOf(caller.env).at(-1);
    const host = input.host ?? (claim && net.hosts.servers.at(claim.host).kind);
    if (!host) throw new Refusal("usage", "this terminal is in neither Herdr nor tmux. Name one with --host.");
    const file = input.file ? typedPath(input.file, caller.cwd) : configFileOf(host, caller.env);
    return { host, file, snippet: snippets[host] };
  }

  async function edit(call: SidebarCall, wanted: boolean): Promise<SidebarSetup> {
    const setup = setupOf(call);
    await editConfig(setup, wanted);
    return setup;
  }

  return {
    "pane.show": {
      run(call) {
        const pane = paneOf(agent(call));
        return pane && { host: net.hosts.servers.at(pane.host).kind, id: pane.id };
      },
    },
    "pane.read": { run: (call) => net.hosts.panes.read(agent(call)), text: ({ text }) => text.trimEnd() },
    "pane.watch": { run: (call) => net.hosts.panes.watch(agent(call), call.send, call.signal).then(done) },
    "pane.keys": { run: (call) => net.hosts.panes.keys(agent(call), call.input.data).then(done) },
    "pane.type": { run: (call) => net.hosts.panes.type(agent(call), call.input.text).then(() => call.finish(done)) },
    "pane.focus": { run: (call) => net.hosts.panes.focus(agent(call)).then(done) },
    sidebar: {
      run: setupOf,
      text: ({ file, snippet }) => `# For ${file}. To add it there: sb sidebar install\n${snippet}`,
    },
    "sidebar.install": {
      run: (call) => edit(call, true),
      text: (setup) => `Added to ${setup.file}. To apply it now: ${reloadWords(setup)}`,
    },
    "sidebar.remove": {
      run: (call) => edit(call, false),
      text: ({ file }) => `${file} now holds nothing of Straw Boss's.`,
    },
    "neighbour.todos": {
      run({ input, caller }) {
        const { id, context } = sessionOf(actors, caller);
        const todos = foreignPlan(input.tasks, input.pending);
        if (JSON.stringify(todos) !== JSON.stringify(context.todos))
          sessions.ask(id, { type: "todo", change: { action: "replace", todos } });
        return null;
      },
    },
    "neighbour.gate": {
      run({ input, caller }) {
        const child = { name: plainName(input.name, "subagent"), kind: kindOfRole(input.agent ?? null) };
        sessions.gate(sessionOf(actors, caller), child);
        return null;
      },
    },
    "neighbour.launched": {
      run({ input, caller }) {
        const { id, about } = callingAgent(caller);
        net.hosts.guests.launched(input.transcript, {
          name: plainName(input.name, "subagent"),
          parent: id,
          workspace: about.workspace ?? "",
          tab: about.tab,
          // A resume names neither.
          ...(input.task && { kind: kindOfRole(input.agent ?? null), task: oneLine(input.task) }),
        });
        return null;
      },
    },
    "neighbour.finished": {
      run({ input, caller }) {
        net.hosts.guests.finished(input.transcript, callingAgent(caller).id);
        return null;
      },
    },
  };
}
