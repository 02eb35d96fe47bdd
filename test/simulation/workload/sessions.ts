/** The humans' own pi sessions: how they come and go, and what their models do. */
import { Pi } from "../world/pi.ts";
import { queueBranch, report } from "./tools.ts";

async function mind(pi, news) {
  const { dice, isCalm } = pi.world;
  for (const { kind, header, text } of news) {
    const branch = kind === "result" && /^Branch (\S+), head/m.exec(text)?.[1];
    if (branch && !isCalm && dice.chance(0.3)) pi.orders.push(() => queueBranch(pi, branch));
    if (header.includes("call_tower")) pi.orders.push(report);
  }
  const order = pi.orders.shift();
  await order?.(pi);
  return order !== undefined;
}

const tabIn = (dice, cwd) => dice.pick([null, `${cwd}#1`, `${cwd}#1`, `${cwd}#1`, `${cwd}#2`]);

function run(world, session, process, reason = "startup") {
  const { name, cwd, file } = session;
  session.pi = new Pi(world, process, { file, cwd, mind, name, reason });
  session.pi.session = session;
}

const newFile = (world) => world.fileAt(`/sessions/${world.newName("session-")}`);

export function openSession(world) {
  const { dice, computer } = world;
  const cwd = dice.pick([...world.repositories.keys()]);
  // `plans` and `mayHaveDuty` err on the side of the server: they count what was asked for and never answered.
  const session = {
    name: world.newName("pi-"),
    cwd,
    file: newFile(world),
    plans: 0,
    todos: [],
    children: [],
    branches: [],
  };
  world.sessions.push(session);
  run(world, session, computer.spawn(session.name, { tab: tabIn(dice, cwd) }));
  return session;
}

export function switchTo(world, session, other) {
  const { pi } = session;
  pi.end();
  // In a conversation that is new to the net the same agent goes on, with its duty.
  if (!other.pi.id) other.mayHaveDuty ||= session.mayHaveDuty;
  // From now on it counts as a session whose pi has gone.
  session.pi = { process: { alive: false } };
  run(world, other, pi.process, "resume");
}

/** Has something happen in one of the sessions that have joined and still run. */
const inSession = (what, act) => (world) => {
  const session = world.dice.pick(world.sessions.filter(({ pi }) => pi.process.alive && pi.id));
  if (!session) return;
  world.say(session.name, what);
  world.time.after(0, () => act(world, session), session.pi.process);
};

export const sessionActs = {
  open: openSession,
  resume(world) {
    const session = world.dice.pick(world.sessions.filter(({ pi }) => !pi.process.alive));
    if (!session) return;
    world.say(session.name, "is resumed");
    run(world, session, world.computer.spawn(session.name, { tab: tabIn(world.dice, session.cwd) }));
  },
  quit: inSession("quits", async ({ computer, time }, { pi }) => {
    await Promise.race([pi.line.connected && pi.call("session.quit", {}), time.sleep(500)]);
    computer.kill(pi.process);
  }),
  leave: inSession("leaves or joins", ({ boss }, { pi }) =>
    pi.profile.position ? boss.call("session.leave", { who: pi.id }) : pi.call("session.join", {}),
  ),
  escape: inSession("gets an Escape", (_, { pi }) => pi.abort()),
  newConversation: inSession("gets /new", (world, session) => {
    if (!session.pi.isIdle) return;
    session.pi.end();
    session.file = newFile(world);
    run(world, session, session.pi.process, "new");
  }),
  switchSession: inSession("gets /resume", (world, session) => {
    const other = world.dice.pick(world.sessions.filter(({ pi, cwd }) => !pi.process.alive && cwd === session.cwd));
    if (other && session.pi.isIdle) switchTo(world, session, other);
  }),
  movePane: inSession("has its pane moved", ({ dice, computer, server }, { pi, cwd }) => {
    if (!pi.process.tab) return;
    pi.process.tab = tabIn(dice, cwd) ?? `${cwd}#3`;
    const seat = { workspace: cwd, tab: pi.process.tab, pane: computer.paneOf(pi.process) };
    server?.run(({ core: { runtime }, sessions }) =>
      runtime.transaction.insist(() => {
        const session = runtime.actors.get(pi.id);
        if (!session.ended && pi.process.tab === seat.tab) sessions.move(session, seat);
      }),
    );
  }),
};
