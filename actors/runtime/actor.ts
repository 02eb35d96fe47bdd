import type { ActorView } from "../../machines/actor-view.ts";
import type { AnyChart, Attention, ChartState, Description } from "../../machines/chart.ts";
import type { Configuration } from "./configuration.ts";
import type { StoredActor, Supervision } from "./ports.ts";

export interface ActorParts<Context = unknown> {
  readonly id: string;
  readonly chart: AnyChart;
  readonly configuration: Configuration;
  readonly context: Context;
  readonly supervision: Supervision | null;
  readonly createdAt: number;
  readonly since: number;
  readonly seq: number;
}

/** An actor at one moment. It never changes: each step makes another, so undoing one is a swap. */
export interface Actor<Context = unknown> extends ActorParts<Context>, ChartState<Context> {
  readonly ended: boolean;
  readonly about: Description;
}

export function makeActor(parts: ActorParts): Actor {
  const { id, chart, configuration, context, supervision, createdAt, since, seq } = parts;
  const { active, tags } = configuration;
  const about = chart.describe({ id, context, active, tags });
  const ended = tags.has("ended");
  return { id, chart, configuration, context, supervision, createdAt, since, seq, active, tags, ended, about };
}

export function storedForm(actor: Actor): StoredActor {
  const { id, chart, about, configuration, context, ended, supervision, createdAt, since, seq } = actor;
  const value = configuration.json;
  const { name, position } = about;
  return { id, chart: chart.name, name, position, value, context, ended, supervision, createdAt, since, seq };
}

/** A hold outweighs what the chart asks of the boss, and missed news waits behind that. */
export function supervisorsAttention({ about, supervision, ended }: Actor): Attention | null {
  if (supervision?.health === "held") {
    const text = `${about.name} keeps crashing and is held: ${supervision.error}`;
    return { kind: "failed", text, options: [{ label: "Release", event: "release" }] };
  }
  if (supervision?.health !== "recovered" || !supervision.missed || ended || about.attention) return null;
  const text = `${about.name} crashed on ${supervision.missed}, and may still wait for it: ${supervision.error}`;
  const options = [
    { label: "Drop it", event: "release" },
    { label: "Send it again", event: "resend" },
  ];
  return { kind: "failed", text, options };
}

export function viewOf(actor: Actor): ActorView {
  // Named one by one: a rest and a spread are slow, and each listing makes a view of every actor.
  const { position, kind, name, workspace, tab, parent, task, process, transcript, attention, actsFor, peer } =
    actor.about;
  const health = actor.supervision?.health ?? "recovered";
  const view: ActorView = {
    id: actor.id,
    position,
    kind,
    name,
    workspace,
    tab,
    parent,
    task,
    transcript,
    attention: supervisorsAttention(actor) ?? attention,
    pid: process?.pid ?? null,
    states: actor.configuration.leaves,
    chart: actor.chart.name,
    ended: actor.ended,
    health: health === "recovered" ? "ok" : health,
    createdAt: actor.createdAt,
    since: actor.since,
    seq: actor.seq,
  };
  if (actsFor !== undefined) view.actsFor = actsFor;
  if (peer !== undefined) view.peer = peer;
  return view;
}
