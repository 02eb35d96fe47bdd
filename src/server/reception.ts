import { basename } from "node:path";
import type * as z from "zod";
import { senderOf } from "../../actors/mail/mail.ts";
import type { Actor } from "../../actors/runtime/actor.ts";
import { processKey } from "../../machines/agent.ts";
import type { ProcessId } from "../../machines/chart.ts";
import { openingChart } from "../../machines/hosts/opening.ts";
import { plainName } from "../../machines/hosts/plain-name.ts";
import { type Sender, theBoss, theNet } from "../../machines/message.ts";
import { Refusal } from "../../machines/refusal.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import { kindOfRole } from "../../machines/subagent/kind.ts";
import type { Place } from "../hosts/placement.ts";
import { ancestorsOf, identify } from "../procs/processes.ts";
import { helloInput } from "../protocol/commands/agent.ts";
import { tokenVariable, withoutIdentity } from "../protocol/environment.ts";
import { describeIssues } from "../protocol/fields.ts";
import type { Peer } from "./connection.ts";
import type { Caller } from "./handler.ts";
import type { Net } from "./net.ts";

type Hello = z.output<typeof helloInput>;
type AgentHello = NonNullable<Hello["agent"]>;

/** Whom a process acts for: an actor's id, an id that names no actor (a check), or null for the boss. */
type Principal = string | null;

/** Issue a token for this to a process that is neither an agent nor the boss. */
export const outsiderId = "outsider";

/** Makes out who is behind a hello on the socket, and admits agents to the net. */
export class Reception {
  readonly #net: Net;

  constructor(net: Net) {
    this.#net = net;
    // Not at a mere look: cron and status bars call without the user's keys and PATH.
    net.dispatcher.beforeChange = ({ role, door, actor, workspace, env }) => {
      if (role === "boss" && door === "socket" && !actor && workspace)
        net.core.environments.remember(workspace, withoutIdentity(env));
    };
  }

  async receive(input: unknown): Promise<Peer> {
    const parsed = helloInput.safeParse(input);
    if (!parsed.success) throw new Refusal("usage", describeIssues(parsed.error));
    const hello = parsed.data;
    const { placement } = this.#net.hosts;
    if (hello.agent) return this.#admit(hello, hello.agent, (await placement.locate(hello)).place);
    const principal = this.#principalOf(hello);
    // An agent's workspace is its actor's, so its calls need not wait for a host.
    const { place, isGuess } = await placement.locate(principal === null ? hello : { ...hello, env: {} });
    const workspace = placement.workspaceMeant(place);
    return {
      caller: () => ({
        ...this.#caller(hello, workspace, principal, principal === null),
        isWorkspaceGuessed: isGuess,
      }),
    };
  }

  async #admit(hello: Hello, agent: AgentHello, place: Place): Promise<Peer> {
    const { runtime, presence, environments } = this.#net.core;
    const process = identify(hello.pid);
    if (!process)
      throw new Refusal("unknown-process", `the server cannot see process ${hello.pid}. Is it in a container?`);
    let admitted: Actor;
    try {
      admitted = runtime.transaction.atomically(() => this.#actorOf(hello, agent, place, process));
    } finally {
      // A refused pi does not call again, so what led to its refusal must be on disk too.
      await runtime.transaction.committed();
    }
    const { id, about, chart } = admitted;
    if (chart === sessionChart) {
      const environment = withoutIdentity(hello.env);
      environments.remember(id, environment);
      // What the net gave an opened session is no news of the user's environment.
      if (!agent.launch) environments.remember(about.workspace ?? place.workspace, environment, agent.startedAt);
    }
    // A pi that an agent started, or the net did without a pane, has no human at its keyboard.
    const isTypedByBoss = (): boolean => (!agent.launch || place.pane !== null) && this.#principalOf(hello) === null;
    return {
      caller: (asBoss) => this.#caller(hello, place.workspace, id, asBoss && isTypedByBoss()),
      closed: (link) => presence.detach(id, link),
      welcome: (link) => {
        const profile = presence.attach(runtime.actors.get(id) as Actor, link);
        return { agent: { id, token: this.#net.tokens.issue(id), profile } };
      },
    };
  }

  #actorOf({ cwd, env }: Hello, agent: AgentHello, place: Place, process: ProcessId): Actor {
    const { core, hosts, sessions, piCommand, tokens } = this.#net;
    const { program, sessionId, transcript, newConversation, sharesProcess, command, launch } = agent;
    const name = plainName(agent.name || basename(cwd), program);
    const arrival = { ...place, program, sessionId, transcript, newConversation, sharesProcess, cwd, process, name };
    if (!launch && transcript && env.PI_SUBAGENT_ID && env.PI_SUBAGENT_SESSION === transcript) {
      const own = {
        name: plainName(env.PI_SUBAGENT_NAME ?? "", name),
        kind: kindOfRole(env.PI_SUBAGENT_AGENT ?? null),
      };
      const facts = { ...own, parent: null, workspace: place.workspace, tab: place.tab };
      return this.#seated(hosts.guests.connected(transcript, process, facts), place);
    }
    if (!launch) {
      if (command) piCommand.remember(command);
      return sessions.join(arrival);
    }
    const [run, token = ""] = launch.split(":");
    const actor = core.runtime.actors.get(tokens.read(token) ?? "");
    const opening = core.runtime.actors.of(openingChart, actor?.id);
    if (opening) return hosts.openings.admit(opening, arrival);
    const kind = actor && core.presence.kindOf(actor);
    if (!actor || !kind?.arrived) throw new Refusal("stale-process", "this net did not start this process.");
    kind.arrived(actor, { run: Number(run), process });
    return this.#seated(actor, place);
  }

  #seated(actor: Actor, { pane }: Place): Actor {
    if (pane) this.#net.core.runtime.tellAny(actor.id, { type: "seated", pane });
    return actor;
  }

  /** A token decides. Without one, the nearest ancestor that is an agent does, or the server, which starts checks. */
  #principalOf({ pid, env }: Hello): Principal {
    const token = env[tokenVariable];
    const named = token && this.#net.tokens.read(token);
    if (named) return named;
    for (const ancestor of ancestorsOf(pid)) {
      if (ancestor.pid === process.pid) return outsiderId;
      const agent = this.#net.core.runtime.actors.holder(processKey(ancestor));
      if (agent) return agent.id;
    }
    return token ? outsiderId : null;
  }

  /** A run's mark is in its description. Any other agent's takes a query, so mail looks that up when something is sent. */
  #senderOf({ about: { peer } }: Actor, face: Actor): Sender {
    return { ...senderOf(face), ...(peer && { peer }) };
  }

  #caller({ pid, cwd, env }: Hello, workspace: string, principal: Principal, isBoss: boolean): Caller {
    const actor = (principal && this.#net.core.runtime.actors.get(principal)) || null;
    const face = (actor?.about.actsFor && this.#net.core.runtime.actors.get(actor.about.actsFor)) || actor;
    const position = face && !actor?.ended ? face.about.position : null;
    return {
      role: isBoss ? "boss" : (position ?? "outsider"),
      actor,
      sender: isBoss ? theBoss : actor && face ? this.#senderOf(actor, face) : { ...theNet, id: outsiderId },
      workspace: face?.about.workspace ?? workspace,
      cwd,
      pid,
      env,
      door: "socket",
    };
  }
}
