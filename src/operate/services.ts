import type { Grant } from "../../actors/box/ports.ts";
import { type Actor, viewOf } from "../../actors/runtime/actor.ts";
import type { ActorView, Step } from "../../machines/actor-view.ts";
import type { RequestKind } from "../../machines/operate/session.ts";
import { shownCharts } from "../../machines/operate/views.ts";
import { Refusal } from "../../machines/refusal.ts";
import { gathered } from "../page/gathered.ts";
import type { ActorDetails, NetChange } from "../protocol/commands/actor.ts";
import type { BranchDiff } from "../protocol/commands/comms.ts";
import type { DeskView } from "../protocol/commands/tower.ts";
import type { TranscriptChange } from "../protocol/commands/transcript.ts";
import { untilCancelled } from "../server/handler.ts";
import type { Net } from "../server/net.ts";
import type { Secrets } from "./secrets.ts";
import type { Terminal } from "./terminal.ts";

const entriesDrawn = 60;

/** A request that the session's chart has allowed. */
export interface Order {
  net: Net;
  team: string;
  /** Valid, and with its target named by id. */
  input: Record<string, unknown>;
  actor: Actor;
  /** Any change of it ends the session, and every frame looks for one. */
  grant: Grant;
  secrets: Secrets;
  signal: AbortSignal;
  send(item: unknown): void;
  /** Ends the request, since the grant no longer covers something that it has shown. */
  loseSight(): void;
  terminal(): Terminal;
  /** Runs one of the server's own commands. */
  run<Output, Item>(command: string, input: object, onItem?: (item: Item) => void): Promise<Output>;
}

export interface Service {
  kind: RequestKind;
  /** What the policy must grant. By default, to operate the request's target. */
  needs?: "sight" | "admin" | "nothing";
  /** False for an input that it does not serve. */
  takes?(input: Record<string, unknown>): boolean;
  /** By default the server's own command answers. */
  serve?(order: Order): unknown;
}

const mayRead = (grant: Grant, actor: Actor): boolean => !grant.refusalToOperate(actor);

/** Of an actor that is seen and may not be read, only the name and the states leave the box. */
const outlined = <View extends ActorView>(view: View): View => ({
  ...view,
  task: null,
  attention: null,
  transcript: null,
});
const outlinedStep = ({ refusal, ...step }: Step): Step => ({
  ...step,
  refusal: refusal && { code: refusal.code, reason: "" },
  detail: null,
  was: null,
});

const viewFor = (grant: Grant, actor: Actor): ActorView =>
  mayRead(grant, actor) ? viewOf(actor) : outlined(viewOf(actor));

function feed({ net, grant, send, loseSight, signal }: Order): Promise<null> {
  const { actors, transaction } = net.core.runtime;
  const seen = (all: readonly Actor[]): Actor[] =>
    all.filter((actor) => shownCharts.some((name) => name === actor.chart.name) && grant.sees(actor));
  return transaction.whenSettled(() => {
    const first = seen(actors.all());
    const living = new Set(first.map(({ id }) => id));
    send({ actors: first.map((actor) => viewFor(grant, actor)), steps: [] } satisfies NetChange);
    const tell = gathered(send);
    const stop = transaction.onCommit((commit) => {
      const changed = seen(commit.actors);
      const isRead = new Map(changed.map((actor) => [actor.id, mayRead(grant, actor)]));
      // A controller whose feed ends forgets all that it was shown, and calls again.
      if (commit.actors.some(({ id }) => living.has(id) && !isRead.has(id))) return loseSight();
      for (const { id, ended } of changed) ended ? living.delete(id) : living.add(id);
      const steps = commit.steps.filter(({ actor }) => isRead.has(actor));
      if (changed.length === 0) return;
      tell({
        actors: changed.map((actor) => viewFor(grant, actor)),
        steps: steps.map((step) => (isRead.get(step.actor) ? step : outlinedStep(step))),
      });
    });
    return untilCancelled(signal, stop);
  });
}

function followTranscript({ run, secrets }: Order, input: object, send: (change: TranscriptChange) => void): unknown {
  const hide = secrets.hideInPieces();
  return run("transcript.watch", input, (change: TranscriptChange) =>
    send(change.type === "streaming" ? { ...change, text: hide(change.text, change.restart) } : secrets.hide(change)),
  );
}

/** All that a box does for an operator. Any other command is refused, so a new one is out of reach until it is here. */
export const services: ReadonlyMap<string, Service> = new Map<string, Service>([
  ["net.watch", { kind: "look", needs: "nothing", serve: feed }],
  [
    "actor.show",
    {
      kind: "look",
      needs: "sight",
      async serve({ run, input, grant, actor }) {
        const details: ActorDetails = await run("actor.show", input);
        const { interrupt } = details.bossEvents;
        if (mayRead(grant, actor)) return { ...details, bossEvents: interrupt ? { interrupt } : {} };
        return { ...outlined(details), context: null, bossEvents: {}, inbox: 0, parked: [], error: null };
      },
    },
  ],
  [
    "actor.log",
    {
      kind: "look",
      needs: "sight",
      async serve({ run, input, grant, actor }) {
        const steps: Step[] = await run("actor.log", input);
        return mayRead(grant, actor) ? steps : steps.map(outlinedStep);
      },
    },
  ],
  [
    "tower.watch",
    {
      kind: "look",
      needs: "sight",
      serve({ net, run, input, grant, actor, send }) {
        const isRead = ({ id }: { id: string }): boolean => mayRead(grant, net.core.runtime.actors.get(id) ?? actor);
        return run("tower.watch", input, ({ desk, run, runs }: DeskView) =>
          send({
            desk: isRead(desk) ? desk : outlined(desk),
            run: run && isRead(run) ? run : null,
            runs: runs.filter(isRead),
          }),
        );
      },
    },
  ],
  [
    "pane.show",
    { kind: "look", needs: "sight", serve: ({ grant, actor }) => mayRead(grant, actor) && !!actor.about.position },
  ],
  ["cost", { kind: "look" }],
  ["messages.queued", { kind: "look" }],
  ["branch.diff", { kind: "look" }],
  [
    "branch.patch",
    {
      kind: "watch",
      // The repository holds the commits of other controllers too.
      async serve({ run, input }) {
        const { base, head }: BranchDiff = await run("branch.diff", { who: input.who });
        if (input.base === base && input.head === head) return run("branch.patch", input);
        throw new Refusal("other-commits", "only the branch as it is now can be read. Open its diff again.");
      },
    },
  ],
  ["transcript.page", { kind: "watch" }],
  ["transcript.watch", { kind: "watch", serve: (order) => followTranscript(order, order.input, order.send) }],
  [
    "pane.watch",
    {
      kind: "watch",
      serve: (order) =>
        followTranscript(
          order,
          { ...order.input, limit: entriesDrawn },
          order.terminal().show(order.send, order.signal),
        ),
    },
  ],
  // Keys change only the operator's own line. Enter and Escape make requests of their own.
  ["pane.keys", { kind: "look", serve: ({ terminal, input }) => terminal().type(input.data as string) }],
  ["send", { kind: "act" }],
  ["actor.stop", { kind: "act" }],
  ["actor.send", { kind: "act", takes: ({ event }) => event === "interrupt" }],
  ["operate.stop", { kind: "act" }],
  [
    "operate.audit",
    {
      kind: "watch",
      needs: "admin",
      serve: ({ net, input, team }) => net.operate.audit.latest(input.limit as number, team),
    },
  ],
]);
