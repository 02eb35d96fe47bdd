import { realpath } from "node:fs/promises";
import { basename, resolve } from "node:path";
import type * as z from "zod";
import type { Closing } from "../../../actors/hosts/closings.ts";
import type { Opening, OpenOrder } from "../../../actors/hosts/openings.ts";
import { findActor } from "../../../actors/presence/directory.ts";
import { groupOf } from "../../../actors/runtime/registry.ts";
import type { Session } from "../../../actors/session/sessions.ts";
import { closingChart } from "../../../machines/hosts/closing.ts";
import { folderOf, workspaceName } from "../../../machines/hosts/workspace.ts";
import { theBoss } from "../../../machines/message.ts";
import { Refusal } from "../../../machines/refusal.ts";
import { sessionChart } from "../../../machines/session/chart.ts";
import type { Duty } from "../../../machines/session/types.ts";
import { projectOf } from "../../git/locate-repository.ts";
import { ownWorkspace, slowHost } from "../../hosts/own-workspace.ts";
import { checkFolder } from "../../launch/check-folder.ts";
import type { Closed, Opened, openingCommands } from "../../protocol/commands/opening.ts";
import { withoutIdentity } from "../../protocol/environment.ts";
import { expandHome } from "../../protocol/paths.ts";
import type { Call, Caller, Handlers } from "../handler.ts";
import type { Net } from "../net.ts";
import { isUnattendedBox, keyOf } from "./orders.ts";

type Inputs = { [Name in keyof typeof openingCommands]: z.output<(typeof openingCommands)[Name]["input"]> };
type Where = Pick<OpenOrder, "workspace" | "tab"> & { cwd: string };

const findWorkspace = ({ tower }: Net, wanted: string | undefined, caller: Caller): string =>
  wanted ? tower.towers.workspaceNamed(wanted) : ownWorkspace(caller);

function openedText({ opening, state, name, workspace, again }: Opened): string {
  if (state === "asking")
    return `${name} waits for the boss to say whether its folder is trusted, and opens then. Answer in sb queue, or with: sb actor send ${opening} trust (or distrust, or cancel)`;
  if (state === "closed") return `This request has had its main, ${name}, which is closed now. Nothing was opened.`;
  if (again) return `This request is already with ${name}. Nothing more was opened.`;
  return `${state === "open" ? "Opened" : "Opening"} ${name} in ${workspaceName(workspace)}.`;
}

function closedOf({ runtime }: Net["core"], closing: Closing): Closed {
  const { active, context } = runtime.actors.of(closingChart, closing.id) ?? closing;
  const { session, name, blockers } = context;
  return { id: session, name, state: active.has("waiting") ? "waiting" : "closed", blockers };
}

async function seeClosed({ core, hosts }: Net, { finish, signal }: Call<unknown>, begun: Closing[]): Promise<Closed[]> {
  const closed = finish(() => begun.map((closing) => closedOf(core, closing)));
  await hosts.closings.settled(begun, signal);
  return closed;
}

/** Closes all of a workspace's agents or none, and then the panes that the net opened there for commands. */
export async function closeWorkspace(
  net: Net,
  call: Call<{ workspace?: string | undefined }>,
  stash: boolean,
): Promise<Closed[]> {
  const { closings, paneLauncher } = net.hosts;
  const workspace = findWorkspace(net, call.input.workspace, call.caller);
  const actors = net.core.runtime.actors.group(groupOf.workspace(workspace));
  const begun = closings.closeAll(workspaceName(workspace), actors, { stash });
  if (begun.length === 0) throw new Refusal("empty", `${workspace} has no member or main. See: sb actor ls`);
  const closed = await seeClosed(net, call, begun);
  await paneLauncher.closeCommands(workspace);
  return closed;
}

export const namesOf = (list: readonly { name: string }[]): string => list.map(({ name }) => name).join(", ");

export function openingHandlers(net: Net): Handlers<typeof openingCommands> {
  const { runtime, environments } = net.core;
  const { actors } = runtime;

  function viewOf({ id, active, about, context }: Opening, again: boolean): Opened {
    const { session, label, workspace, failure } = context;
    if (active.has("ended.failed")) throw new Refusal("open-failed", `${label} was not opened: ${failure}`);
    const state = active.has("ended") ? "closed" : active.has("open") ? "open" : about.attention ? "asking" : "opening";
    return { opening: id, state, id: session, name: actors.get(session ?? "")?.about.name ?? label, workspace, again };
  }

  async function open({ finish, signal }: Call<unknown>, order: OpenOrder): Promise<Opened> {
    const { openings } = net.hosts;
    const { opening, again } = finish(() => {
      const earlier = order.key ? openings.withKey(order.key) : undefined;
      const made = openings.open(order);
      return viewOf(made, made.id === earlier?.id);
    });
    return viewOf(await openings.settled(opening, signal), again);
  }

  async function folderAt(given: string, { cwd }: Caller): Promise<string> {
    const folder = resolve(cwd ?? expandHome("~"), expandHome(given));
    await checkFolder(folder);
    return realpath(folder);
  }

  async function whereTo({ input, caller }: Call<Inputs["open.member"]>): Promise<Where> {
    const given = input.cwd && (await folderAt(input.cwd, caller));
    if (input.beside) {
      const { workspace, tab, cwd } = sessionNamed(input.beside, caller).context;
      return { workspace, tab, cwd: given || cwd };
    }
    if (input.workspace || !caller.cwd) {
      const workspace =
        given && !input.workspace ? await projectOf(given) : findWorkspace(net, input.workspace, caller);
      return { workspace, cwd: given || folderOf(workspace) };
    }
    if (!given) return { workspace: ownWorkspace(caller), cwd: await realpath(caller.cwd) };
    const { placement } = net.hosts;
    const { place, isGuess } = await placement.locate({ cwd: given, env: caller.env, pid: caller.pid ?? 0 });
    if (isGuess) throw slowHost();
    return { workspace: placement.workspaceMeant(place), cwd: given };
  }

  async function openForBoss(
    call: Call<Inputs["open.workspace" | "open"]>,
    where: Where,
    duty: Duty | null,
  ): Promise<Opened> {
    const { request, model, headless, label = basename(where.cwd) } = call.input;
    if (call.caller.door === "socket") environments.remember(where.workspace, withoutIdentity(call.caller.env));
    return open(call, {
      ...(duty === "integrator" && { project: await projectOf(where.cwd) }),
      ...{ ...where, opener: null, duty, label, model: model ?? null, headless: headless ?? false },
      request: request ? { from: theBoss, text: request } : null,
      ...(request && { key: keyOf(where, label, duty, request) }),
    });
  }

  function sessionNamed(who: string, { actor }: Caller): Session {
    const found = findActor(actors, who, actor);
    const session = actors.of(sessionChart, found.id);
    if (session && !session.ended) return session;
    if (session) throw new Refusal("ended", `${found.about.name} is not in the net any more.`);
    throw new Refusal("no-session", `${found.about.name} is no member or main. To stop it: sb actor stop ${found.id}`);
  }

  const openMain = {
    run: async (call: Call<Inputs["open"]>) => openForBoss(call, await whereTo(call), call.input.duty ?? "coordinator"),
    text: openedText,
  };

  return {
    open: openMain,
    "open.main": openMain,
    "open.member": { run: async (call) => openForBoss(call, await whereTo(call), null), text: openedText },
    "open.workspace": {
      async run(call) {
        const { input, caller } = call;
        const cwd = await folderAt(input.folder, caller);
        const project = await projectOf(cwd);
        const seeker = { cwd, env: caller.env, pid: caller.pid ?? 0 };
        const host = input.headless ? null : await net.hosts.placement.hostOf(seeker);
        const workspace = host ? net.hosts.workspaces.plan(host, project, input.label) : project;
        return openForBoss(call, { workspace, cwd }, input.duty ?? "coordinator");
      },
      text: openedText,
    },
    "open.forTower": {
      async run(call) {
        const { input, caller } = call;
        const { request: text, role } = input;
        const workspace = ownWorkspace(caller);
        if (role === "train") return call.finish(() => ({ departed: net.train.trains.departIn(workspace) }));
        const duty = role ?? input.duty ?? "coordinator";
        if (!text?.trim() && duty !== "integrator")
          throw new Refusal("usage", "request is missing. Give it word for word.");
        const sender = input.sender?.trim() || "the tower";
        const usualLabel = duty === "integrator" ? `integ ${basename(folderOf(workspace))}` : (text ?? "").slice(0, 24);
        return open(call, {
          ...{ workspace, duty, opener: caller.sender.id, label: input.label || usualLabel },
          sender: actors.get(sender)?.about.name.toLowerCase() ?? sender.toLowerCase().replace(/^the /, ""),
          request: text?.trim() ? { run: caller.actor?.id ?? "", sender, text } : null,
          isUnattended: isUnattendedBox(net, caller),
          key: keyOf(caller.sender.id, text?.trim() || runtime.clock.now()),
        });
      },
      text: (result) =>
        "departed" in result ? `Cars sent off: ${result.departed}. No pi was started.` : openedText(result),
    },
    close: {
      async run({ input, caller, signal, finish }) {
        const { closings } = net.hosts;
        const closing = closings.close(
          sessionNamed(input.name, caller),
          caller.role === "boss" ? null : caller.sender.id,
        );
        const closed = finish(() => closedOf(net.core, closing));
        await closings.settled([closing], signal);
        return closed;
      },
      text: ({ name, state, blockers }) =>
        state === "closed" ? `Closed ${name}.` : `${name} has ${blockers.join(", ")}, and closes when that ends.`,
    },
    "close.tab": {
      run(call) {
        const { tab, name } = sessionNamed(call.input.who, call.caller).context;
        const agents = actors.group(groupOf.tab(tab));
        return seeClosed(net, call, net.hosts.closings.closeAll(`the tab of ${name}`, agents, { stash: false }));
      },
      text: (closed) => `Closed ${namesOf(closed)}.`,
    },
    "close.workspace": {
      run: (call) => closeWorkspace(net, call, false),
      text: (closed) => `Closed ${namesOf(closed)}.`,
    },
  };
}
