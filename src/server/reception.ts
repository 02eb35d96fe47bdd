import { basename } from "node:path";
import type { z } from "zod";
import { senderOf } from "../../actors/mail/mail.ts";
import type { Actor } from "../../actors/runtime/actor.ts";
import { processKey } from "../../machines/agent.ts";
import { theBoss, theNet } from "../../machines/message.ts";
import { oneLine } from "../../machines/one-line.ts";
import { Refusal } from "../../machines/refusal.ts";
import { locate, type Place } from "../hosts/locate.ts";
import { ancestorsOf, identify } from "../procs/processes.ts";
import { helloInput } from "../protocol/commands/agent.ts";
import { tokenVariable, withoutIdentity } from "../protocol/environment.ts";
import { describeIssues, nameField } from "../protocol/fields.ts";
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
  }

  async receive(input: unknown): Promise<Peer> {
    const parsed = helloInput.safeParse(input);
    if (!parsed.success) throw new Refusal("usage", describeIssues(parsed.error));
    const hello = parsed.data;
    const place = await locate(hello.cwd, hello.env);
    if (hello.agent) return this.#admit(hello, hello.agent, place);
    const principal = this.#principalOf(hello);
    if (principal === null) this.#net.core.environments.remember(place.workspace, withoutIdentity(hello.env));
    return { caller: () => this.#caller(hello, place, principal, principal === null) };
  }

  async #admit(hello: Hello, agent: AgentHello, place: Place): Promise<Peer> {
    const { runtime, presence, environments } = this.#net.core;
    const { id } = runtime.transaction.atomically(() =>
      agent.launch ? this.#admitLaunched(hello, agent.launch) : this.#admitSession(hello, agent, place),
    );
    await runtime.transaction.committed();
    if (!agent.launch) {
      const environment = withoutIdentity(hello.env);
      for (const owner of [id, place.workspace]) environments.remember(owner, environment);
    }
    // A pi that an agent or the net started has no human at its keyboard.
    const isTypedByBoss = (): boolean => !agent.launch && this.#principalOf(hello) === null;
    return {
      caller: (asBoss) => this.#caller(hello, place, id, asBoss && isTypedByBoss()),
      closed: (link) => presence.detach(id, link),
      welcome: (link) => {
        const profile = presence.attach(runtime.actors.get(id) as Actor, link);
        return { agent: { id, token: this.#net.tokens.issue(id), profile } };
      },
    };
  }

  #admitSession({ pid, cwd }: Hello, agent: AgentHello, place: Place): Actor {
    const { program, sessionId, transcript, newConversation, sharesProcess, command } = agent;
    const process = identify(pid);
    if (!process) throw new Refusal("unknown-process", `the server cannot see process ${pid}. Is it in a container?`);
    if (command) this.#net.piCommand.remember(command);
    const wanted = oneLine(agent.name || basename(cwd), 48).replaceAll(/[[\]]/g, "");
    const name = nameField.safeParse(wanted).data ?? program;
    return this.#net.sessions.join({
      ...place,
      program,
      sessionId,
      transcript,
      newConversation,
      sharesProcess,
      cwd,
      process,
      name,
    });
  }

  #admitLaunched({ pid }: Hello, launch: string): Actor {
    const [run, token = ""] = launch.split(":");
    const actor = this.#net.core.runtime.actors.get(this.#net.tokens.read(token) ?? "");
    const process = identify(pid);
    const kind = actor && this.#net.core.presence.kindOf(actor);
    if (!actor || !process || !kind?.arrived)
      throw new Refusal("stale-process", "this net did not start this process.");
    kind.arrived(actor, { run: Number(run), process });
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

  #caller({ pid, cwd, env }: Hello, place: Place, principal: Principal, isBoss: boolean): Caller {
    const actor = (principal && this.#net.core.runtime.actors.get(principal)) || null;
    const face = (actor?.about.actsFor && this.#net.core.runtime.actors.get(actor.about.actsFor)) || actor;
    const position = face && !actor?.ended ? face.about.position : null;
    return {
      role: isBoss ? "boss" : (position ?? "outsider"),
      actor,
      sender: isBoss
        ? theBoss
        : face
          ? { ...senderOf(face), ...(actor?.about.peer && { peer: actor.about.peer }) }
          : { ...theNet, id: outsiderId },
      workspace: face?.about.workspace ?? place.workspace,
      cwd,
      pid,
      env,
      door: "socket",
    };
  }
}
