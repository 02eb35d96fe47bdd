import { writeSync } from "node:fs";
import type { ExtensionAPI, ExtensionContext, SessionStartEvent } from "@earendil-works/pi-coding-agent";
import { agentManifest } from "../src/protocol/agent-manifest.ts";
import type { Profile, Pushes } from "../src/protocol/agent-types.ts";
import type { InputOf, Reply, RequestOptions } from "../src/protocol/client.ts";
import type { Hello } from "../src/protocol/commands/agent.ts";
import type { CommandName } from "../src/protocol/commands/index.ts";
import { tokenVariable } from "../src/protocol/environment.ts";
import type { Paths } from "../src/protocol/paths.ts";
import { noServer, Refusal } from "../src/protocol/refusal.ts";
import { StandingLine } from "../src/protocol/standing-line.ts";
import { stoppedByBoss } from "../src/protocol/start-server.ts";
import { processFacts } from "./process-facts.ts";
import { transcriptOf } from "./transcript-of.ts";

const answerMs = 15_000;
const retryMs = 250;
const passingRefusals = new Set(["rate-limited", "not-saved"]);

const asMember: Profile = {
  name: "",
  position: "member",
  prompt: agentManifest.memberPrompt,
  allowedTools: null,
  footer: "joining",
  interrupted: false,
};

/** Until the server says what it is, a pi that the net started can do nothing. */
const asUnknown: Profile = { ...asMember, position: null, prompt: "", allowedTools: [] };

/** A pi's first request may go out with this, before the server has answered. */
function expectedProfile({ sessionManager }: ExtensionContext): Profile {
  if (processFacts.launch) return asUnknown;
  const isNeighboursChild =
    process.env.PI_SUBAGENT_ID && process.env.PI_SUBAGENT_SESSION === sessionManager.getSessionFile();
  return isNeighboursChild ? { ...asMember, position: "subagent", prompt: "" } : asMember;
}

interface MembershipEvents {
  /** The line has come up, for the first time or again. */
  welcome: undefined;
  profile: Profile;
  down: Refusal;
}

/** Sets itself up for one session, before that connects. */
export type Feature = (membership: Membership) => void;

/** One pi session's place in the net. It ends with the session: pi throws if an old context is used. */
export class Membership {
  readonly pi: ExtensionAPI;
  readonly context: ExtensionContext;
  readonly paths: Paths;
  readonly line: StandingLine;
  /** Somebody was held as this pi started, so its first request waits to hear whether it is too. */
  mayBeHeld = false;
  readonly #listeners: { [Name in keyof MembershipEvents]: ((data: MembershipEvents[Name]) => void)[] } = {
    welcome: [],
    profile: [],
    down: [],
  };
  /** Commands whose tool does more in pi than call the server. */
  readonly toolRunners = new Map<
    string,
    (input: Record<string, unknown>, signal: AbortSignal | undefined) => Promise<Reply>
  >();
  readonly #cleanups: (() => void)[] = [];
  #newConversation: boolean;
  #ended = false;
  profile: Profile;

  constructor(pi: ExtensionAPI, context: ExtensionContext, paths: Paths, reason: SessionStartEvent["reason"]) {
    this.pi = pi;
    this.context = context;
    this.paths = paths;
    this.#newConversation = reason === "new";
    this.profile = processFacts.profile ?? expectedProfile(context);
    this.line = new StandingLine(import.meta.dirname, paths, {
      hello: () => this.#hello(),
      onWelcome: ({ agent }) => {
        if (!agent) return;
        this.#newConversation = false;
        process.env[tokenVariable] = agent.token;
        this.#adopt(agent.profile);
        this.#emit("welcome", undefined);
      },
      onDown: (why, lasting) => {
        if (lasting) this.#adopt({ ...asUnknown, allowedTools: processFacts.launch ? [] : null, footer: why.message });
        this.#emit("down", why);
        if (lasting && processFacts.launch) this.guarded(() => this.exit());
      },
    });
    this.onPush("profile", (profile) => this.#adopt(profile));
    this.onPush("abort", () => context.abort());
  }

  on<Name extends keyof MembershipEvents>(name: Name, listener: (data: MembershipEvents[Name]) => void): void {
    this.#listeners[name].push(listener);
  }

  onPush<Topic extends keyof Pushes>(topic: Topic, listener: (data: Pushes[Topic]) => void): void {
    this.line.client.onPush(topic, (data) => this.guarded(() => listener(data)));
  }

  /** Takes what `pi.on` returns, or any other way to undo something when the session ends. */
  untilEnd(...cleanups: (() => void)[]): void {
    this.#cleanups.push(...cleanups);
  }

  /** For callbacks from sockets and timers: a throw there would end pi. */
  guarded(run: () => void): void {
    if (this.#ended) return;
    try {
      run();
    } catch (error) {
      try {
        // Not the console: a failed write of its own, as to a file on a full disk, ends the process.
        if (this.context.mode !== "tui") writeSync(2, `sb: ${error instanceof Error ? error.stack : error}\n`);
      } catch {
        // There is nowhere left to say it.
      }
    }
  }

  /** A request that somebody waits for. It fails soon if the server is stopped or hung. */
  async call(name: string, input: unknown, options: RequestOptions = {}): Promise<Reply> {
    const { line } = this;
    if (!line.connected && line.isStopped()) throw options.asBoss ? noServer() : stoppedByBoss("no-server");
    if (line.down && line.down.code !== "no-server") throw line.down;
    const waits = agentManifest.commands.find((command) => command.name === name)?.waits;
    const late = new AbortController();
    const timer = setTimeout(() => {
      const cause =
        "the server does not answer, so this call may or may not take effect. Go on without it, and check later.";
      if (!waits || !line.connected) late.abort(new Refusal("no-server", cause));
    }, answerMs);
    const signal = options.signal ? AbortSignal.any([options.signal, late.signal]) : late.signal;
    return line.client.call(name, input, { ...options, signal }).finally(() => clearTimeout(timer));
  }

  /**
   * Tells the server the state of something, if it is connected; say it again on `welcome`. The input is
   * a function, so that a retry says what holds by then. `next` says what must come behind it, at each try.
   */
  tell<Name extends CommandName>(name: Name, input: () => InputOf<Name>, next?: () => void): void {
    if (!this.line.connected) return;
    this.line.client.request(name, input()).catch((error: unknown) => {
      if (!(error instanceof Refusal && passingRefusals.has(error.code))) return;
      setTimeout(() => this.guarded(() => this.tell(name, input, next)), retryMs).unref();
    });
    next?.();
  }

  exit(): void {
    this.context.abort();
    this.context.shutdown();
  }

  end(): void {
    this.#ended = true;
    for (const cleanup of this.#cleanups) cleanup();
    this.line.close();
  }

  #adopt(profile: Profile): void {
    this.profile = profile;
    processFacts.profile = profile;
    this.#emit("profile", profile);
  }

  #emit<Name extends keyof MembershipEvents>(name: Name, data: MembershipEvents[Name]): void {
    for (const listener of this.#listeners[name]) this.guarded(() => listener(data));
  }

  #hello(): Hello {
    const { sessionManager, cwd } = this.context;
    return {
      pid: process.pid,
      package: { version: agentManifest.version, dist: import.meta.dirname },
      cwd,
      // The token that pi was started with, and not its own, says who started it.
      env: { ...(process.env as Record<string, string>), [tokenVariable]: processFacts.inheritedToken },
      agent: {
        sessionId: sessionManager.getSessionId(),
        transcript: transcriptOf(this.context),
        name: sessionManager.getSessionName() ?? null,
        newConversation: this.#newConversation,
        launch: processFacts.launch,
        command: processFacts.command,
        startedAt: performance.timeOrigin,
      },
    };
  }
}
