/** The invariants that are judged once the faults have stopped. */
import { invariants } from "./record.ts";

const always = () => true;

/** The states in which an actor may stay when everybody has finished. Other charts' actors must all have ended. */
const mayRest = {
  auto: always,
  board: always,
  budget: ({ active }) => !active.has("open.exhausted"),
  session: ({ active, context, id }, { mail }) =>
    active.has("connection.linked.online") &&
    !["working", "waiting", "commanding"].some((state) => active.has(`activity.present.${state}`)) &&
    context.children === 0 &&
    mail.inbox(id).length === 0,
  tower: isDeskAtRest,
  head: isDeskAtRest,
  instruction: ({ context }, core, { towers }) => awaitsMain(towers.ledger.debt(context.message), core),
  run: ({ active }) => active.has("live.spare.ready"),
  train: ({ active }) => active.has("boarding.empty"),
};

/** An answer to the head may wait for the report of a main that is still there. */
const awaitsMain = (debt, { runtime }) => debt?.waitsFor.some((main) => runtime.actors.get(main)?.ended === false);

function isDeskAtRest({ id, active }, core, { towers }) {
  const isIdle = active.has("open.work.idle") && active.has("open.inbox.flowing") && !active.has("open.alarm.set");
  const owes = towers.ledger.debtsOf(id).some((debt) => !awaitsMain(debt, core));
  return isIdle && !owes && !towers.inbox.of(id).some(({ wakes }) => wakes);
}

function hasLostHolder({ chart, context }, world) {
  if (chart.name === "claim") return context.holder !== "boss" && !world.piOf(context.holder);
  return chart.name === "slot" && context.holder !== null && !world.computer.processes.has(context.holder.pid);
}

/** All that still waits for something, as `[invariant, what]`. Whatever is left in the end waits on nobody. */
export function* unfinished(world) {
  const { waiting, holder, main } = invariants;
  if (!world.server) return yield [waiting, "the server is down"];
  const { core, tower } = world.server.net;
  const living = core.runtime.actors.all();
  const named = (actor) => `${actor.chart.name} ${actor.about.name} (${actor.id}) in ${actor.configuration.leaves}`;
  for (const actor of living) if (hasLostHolder(actor, world)) yield [holder, named(actor)];
  for (const actor of living) {
    const { process } = actor.about;
    if ((actor.supervision?.health ?? "recovered") !== "recovered") yield [waiting, `the crashed ${named(actor)}`];
    if (process && !world.computer.processes.has(process.pid)) yield [waiting, `the dead ${named(actor)}`];
    if (!mayRest[actor.chart.name]?.(actor, core, tower)) yield [waiting, named(actor)];
  }
  for (const { id, chart, ended, name } of world.disk.actors.values()) {
    const isUnread = ({ kind, wakes }) => kind === "result" && wakes;
    if (chart === "session" && ended && core.mail.inbox(id).some(isUnread))
      yield [waiting, `a result for ${name}, who has ended`];
  }
  for (const { pid, name, pi, slot, holdsSlot, launchedFor } of world.computer.processes.values()) {
    if (slot || holdsSlot) yield [slot ? holder : waiting, `the process ${pid} of ${slot ?? name}`];
    if (launchedFor && core.runtime.actors.get(launchedFor)?.about.process?.pid !== pid)
      yield [waiting, `the stray pi ${name}`];
    if (pi && !(pi.isIdle && (pi.line.connected || pi.line.isRefused)))
      yield [waiting, `${name}, in ${[...pi.line.open].map(({ command }) => command)}`];
  }
  for (const { command } of world.boss.open) yield [waiting, `the boss, in ${command}`];
  const mains = world.pis().filter(({ profile, process }) => profile.position === "main" && process.tab);
  for (const [tab, own] of Map.groupBy(mains, ({ process }) => process.tab))
    if (own.length > 1) yield [main, `two pis in ${tab} believe that they are its main`];
}

/** An acknowledged letter is in a session file, or still waits for a receiver that has ended, or failed openly. */
export function checkLetters(world) {
  const { mail } = world.server.net.core;
  for (const { text, to, ackedAs, isAcknowledged, files } of world.record.letters.values()) {
    if (!isAcknowledged || files.length > 0) continue;
    const waits = ackedAs ? mail.read(ackedAs) : mail.inbox(to).some(({ id }) => mail.read(id).text === text);
    const hasFailed = world.record.failedMail.some((failed) => (ackedAs ? failed.id === ackedAs : failed.to === to));
    if (waits || hasFailed) world.counts[waits ? "kept" : "returned"]++;
    else {
      world.counts.lost++;
      world.fail(invariants.mail, `${text} was acknowledged, and is nowhere`);
    }
  }
}

export function checkCosts(world) {
  const [booked, made] = [world.server.net.fleet.spend.query({ by: "day", since: 0 }).total.calls, world.modelCalls()];
  if (booked > made) world.fail(invariants.cost, `${booked} calls are booked, of ${made}`);
}
