/**
 * How to call each command of the manifest. A recipe is its input, or a function `(world, { door, after })` that prepares
 * the world and returns the input; `after` takes what undoes the call. Neither is timed. They run in this order.
 */
import { toggle } from "../load.ts";

/**
 * `as` names the agent of the world that calls in place of the boss, `only` the doors, and `refused` the refusal that is
 * timed because the world has nothing for the command to act on. `once` is for what cannot be repeated. `job` says what the
 * command has to go through, where the length of its answer does not.
 */
const how = (options, input = {}) => ({ how: options, input });
const notTimed = (reason) => how({ reason });
const byPeer = (input) => how({ as: "peer" }, input);
const everyAgent = { job: { name: "the agents", of: ({ size }) => size.agents + 5 } };
const wholeDatabase = { job: { name: "the database", of: ({ databaseBytes }) => databaseBytes }, once: true };
const each = (names, recipe) => Object.fromEntries(names.split(" ").map((name) => [name, recipe]));

const message = "The schema is merged.";
const undoneBy =
  (command, input = {}, undo = input) =>
  (world, { after }) => {
    after(() => world.ask(command, undo));
    return input;
  };
const following =
  (command, input = {}, then = input) =>
  async (world) => {
    await world.ask(command, input);
    return then;
  };

/** A member that goes after the call. */
async function visitor(world, { after }, options = { cwd: world.app }) {
  const agent = await world.agent(world.unique("visitor"), options);
  after(() =>
    agent
      .request("session.quit", {})
      .catch(() => {})
      .finally(agent.line.close),
  );
  return agent;
}
const whoVisits = async (world, step) => ({ who: (await visitor(world, step)).id });

function opening(world, { after }) {
  const label = world.unique("opened");
  after(() => world.ask("close", { name: label }));
  return { label, headless: true };
}

/** A workspace with one main, which the net opened. */
async function outpost(world) {
  const folder = world.folder();
  return world.ask("open.workspace", { folder, label: world.unique("outpost"), headless: true });
}

async function question(world, step, agent) {
  const question = world.unique("Which way");
  (agent ?? (await visitor(world, step))).request("ask", { question }).catch(() => {});
  const { id } = await world.settled(async () => (await world.ask("queue")).find(({ text }) => text === question));
  step.after(() => world.ask("queue.answer", { id, answer: "Left" }));
  return { id };
}

async function child(world, { after }, name = world.unique("child")) {
  await world.puppets.main.call("subagent", { name, task: "Look", agent: "scout" });
  await world.reaches(name, "running");
  after(() => world.ask("actor.stop", { who: name }).catch(() => {}));
  return { name };
}

function newCar(world, { after }) {
  const [branch] = world.branches(1);
  after(() => world.ask("train.withdraw", { branch }).catch(() => {}));
  return branch;
}
async function car(world, step) {
  const branch = newCar(world, step);
  await world.ask("train.add", { branches: [branch] });
  return { branch, repo: world.app };
}
const inApp = ({ app }) => ({ repo: app });

function remembering(world, { after }) {
  after(async () => {
    for (const { id } of await world.ask("memory")) await world.ask("memory.delete", { id });
  });
  return { text: world.unique("Never deploy on day") };
}
const entry = async (world, step) => ({ id: (await world.ask("memory.add", remembering(world, step))).id });

/** Teams that a call made are forgotten, so that each call finds the same ones. */
function forgetting(world, { after }) {
  after(async () => {
    for (const computer of [world, world.teammate])
      for (const { id } of (await computer.ask("link")).teams)
        if (!world.teammate.kept.includes(id))
          await computer.ask("link.leave", { team: id, force: true }).catch((error) => {
            // A device that was just removed may drop the team first.
            if (error.code !== "unknown-name") throw error;
          });
  });
}
const inTeam =
  (more) =>
  ({ team, teammate }) => ({ team, device: teammate.id, ...more });
const inviting = (world, { after }) => {
  after(() => world.ask("link.invite.cancel", { team: world.team }).catch(() => {}));
  return { team: world.team };
};
const invited = async (world, step) => {
  await world.ask("link.invite", inviting(world, step));
  return { team: world.team };
};
// A pi shows an invite only on a terminal.
const notInRpc = { only: ["sb", "page"] };

async function unitAtWork(world) {
  const label = world.unique(`unit-${world.size.agents}`);
  await world.ask("link.dispatch", { request: message, label });
  await world.settled(async () => (await world.ask("link.units", { unit: label }))[0].state === "working");
  return label;
}

const hookOf = ({ app }, name, id = "claude") => ({
  hook_event_name: name,
  session_id: id,
  cwd: app,
  tool_name: "Read",
});
const sidebar = ({ home }) => ({ host: "tmux", file: `${home}/tmux.conf` });
const slot = () => ({ id: `slot-${crypto.randomUUID()}` });
const byRun = (input) => how({ as: "run" }, input);
const bySdk = (name, more = () => ({})) =>
  how({ as: "sdk" }, async (world) => ({ payload: hookOf(world, name, "sdk"), ...(await more(world)) }));
const ticket = (world) => ({ ticket: world.unique("t") });
const mailForSdk = async (world) => ({ ids: [(await world.ask("send", { to: "sdk", message })).id] });

export const recipes = {
  // First, while no other run waits for the place that it frees.
  "tower.done": (world, { after }) => {
    after(() => world.wakeTower());
    return { note: message };
  },
  ...each(
    "up status logs gui gui.ticket gui.ping gui.devices gui.watch actor.ls net.watch messages messages.watch stash.list",
    {},
  ),
  ...each("claims top train.ls queue queue.watch auto report link link.watch link.requests", {}),
  ...each("link.messages link.follow link.confirm link.answer procs procs.reap slots cost budget doctor", {}),
  ...each("subagent.list hooks.install hooks.remove", {}),
  ...each("actor.show actor.log actor.chart messages.queued transcript.page transcript.watch", { who: "peer" }),
  ...each("pane.show pane.read pane.watch pane.focus", { who: "paned" }),
  ...each("sidebar sidebar.install sidebar.remove", sidebar),
  ...each("train.status train.log train.wait train.depart", inApp),
  ...each("branch.diff reap.pin reap.unpin", { who: "worker" }),
  "run.vet": byRun((world) => ({ id: world.unique("call"), tool: "read", input: { path: ".straw-boss.json" } })),
  "run.search": byRun({ tool: "grep", input: { pattern: "check" } }),
  "run.turn": byRun({ said: "" }),
  serve: notTimed("the restart row of the history benchmark times it"),
  demo: notTimed("it plays in a net of its own"),
  completion: how(everyAgent, { shell: "bash", line: "sb send pe" }),
  backup: how(wholeDatabase, (world) => ({ folder: world.folder() })),

  "actor.watch": (world, { after }) => {
    const timer = setInterval(() => toggle(world.peer), 2);
    after(() => clearInterval(timer));
    return { who: "peer" };
  },
  "actor.send": async (world, step) => ({
    who: (await world.ask("session.promote", await whoVisits(world, step))).id,
    event: "demote",
  }),
  "actor.stop": async (world, step) => ({ who: (await child(world, step)).name }),
  "actor.release": how({ refused: /nothing is held/ }, { who: "peer" }),
  send: { to: "peer", message },
  "agent.report": byPeer((world) => ({ activity: world.unique("").at(-1) % 2 ? "working" : "fresh", dialog: null })),
  "agent.delivered": byPeer(async (world) => ({ ids: [(await world.ask("send", { to: "peer", message })).id] })),
  "agent.turn": byPeer({ answered: true }),
  "agent.pulse": byPeer({ quietMs: 0, tool: null }),
  "transcript.stream": byPeer({ text: message, restart: true }),

  "session.promote": (world, step) => (step.door === "tool" ? {} : whoVisits(world, step)),
  "session.rename": async (world, step) =>
    step.door === "tool" ? { name: "lead" } : { ...(await whoVisits(world, step)), name: world.unique("renamed") },
  "session.duty": { who: "lead", duty: "integrator", reason: "To hold cars" },
  "session.todo": (world) => ({ action: "create", subject: world.unique("Step") }),
  "session.leave": whoVisits,
  "session.join": async (world, step) => ({ who: (await world.ask("session.leave", await whoVisits(world, step))).id }),
  "session.quit": how({ as: "leaver" }, async (world, step) => {
    world.leaver = await visitor(world, step);
    return {};
  }),
  "subagent.start": (world, { after }) => {
    const name = world.unique("child");
    after(() => world.ask("actor.stop", { who: name }));
    return { name, task: "Look", agent: "scout" };
  },
  "subagent.interrupt": child,
  "subagent.resume": async (world, step) => {
    const { name } = await child(world, step);
    await world.ask("actor.stop", { who: name });
    await world.reaches(name, "ended");
    return { name };
  },
  "neighbour.todos": byPeer((world) => ({
    tasks: [{ id: 1, subject: world.unique("Step"), status: "pending" }],
    pending: [],
  })),
  "neighbour.gate": byPeer({ name: "guest" }),
  "neighbour.launched": byPeer((world, { after }) => {
    const transcript = world.write(world.unique("guest"), "");
    after(() => world.peer.request("neighbour.finished", { transcript }));
    return { name: "guest", task: "Look", transcript };
  }),
  "neighbour.finished": byPeer(async (world) => {
    const transcript = world.write(world.unique("guest"), "");
    await world.peer.request("neighbour.launched", { name: "guest", task: "Look", transcript });
    return { transcript };
  }),
  "pane.keys": { who: "paned", data: "x" },
  "pane.type": { who: "paned", text: message },

  ...each("open open.main open.member", (world, step) => ({ ...opening(world, step), cwd: world.app })),
  "open.workspace": (world, step) => ({ ...opening(world, step), folder: world.folder() }),
  "open.forTower": (world, step) => ({ label: opening(world, step).label, request: world.unique("Fix part") }),
  close: async (world, { door }) => {
    if (door !== "tool") return { name: (await outpost(world)).id };
    const label = world.unique("opened");
    await world.puppets.tower.call("boss_open_main", { label, request: label });
    return { name: label };
  },
  "close.tab": async (world) => ({ who: (await outpost(world)).id }),
  ...each("close.workspace stash", async (world) => ({ workspace: (await outpost(world)).workspace })),
  "stash.drop": async (world) => {
    const { workspace } = await outpost(world);
    await world.ask("stash", { workspace });
    return { workspace };
  },
  pop: async (world, { after }) => {
    const { workspace } = await outpost(world);
    await world.ask("stash", { workspace });
    after(() => world.ask("close.workspace", { workspace }));
    return { workspace, headless: true };
  },
  restore: { all: true, dryRun: true },

  tower: ({ app }) => ({ workspace: app, text: message, wait: 0 }),
  head: { text: message, wait: 0 },
  "tower.watch": ({ tower }) => ({ who: tower }),
  "tower.call": { message, why: "milestone" },
  "tower.send": { message, workspace: "project-0", reply: false },
  "tower.reply": { to: "peer", message },
  memory: ({ app }) => ({ workspace: app }),
  "memory.add": (world, step) => ({ ...remembering(world, step), workspace: world.app }),
  "memory.edit": async (world, step) => ({ ...(await entry(world, step)), text: message }),
  "memory.delete": entry,
  "memory.propose": (world, step) => ({ ...remembering(world, step), cites: world.bossMessage }),
  "memory.confirm": async (world, step) => {
    await world.puppets.tower.call("tower_memory", { ...remembering(world, step), cites: world.bossMessage });
    return { id: (await world.ask("memory"))[0].id };
  },
  "claims.change": (world) => ({ claim: [world.unique("src/lead")] }),
  "claims.take": (world, { door, after }) => {
    after(() => world.ask("claims.release", door === "/boss" ? { who: "typist" } : {}));
    return { what: ["lock:staging"] };
  },
  "claims.release": async (world) => {
    await world.peer.request("claims.take", { what: ["lock:staging"] });
    return { who: "peer", what: ["lock:staging"] };
  },
  "file.writing": byPeer((world) => ({ path: world.write(`app/${world.unique("edited")}`, "") })),
  "board.set": byPeer((world) => ({ now: world.unique("Part") })),

  "train.init": ({ app }) => ({ check: "true", repo: app }),
  "train.add": (world, step) => ({ branches: [newCar(world, step)], repo: world.app }),
  "train.car": (world, step) => ({ action: "add", branch: newCar(world, step) }),
  ...each("train.withdraw train.hold", car),
  "train.return": async (world, step) => ({ ...(await car(world, step)), note: "Split" }),
  "train.release": async (world, step) => following("train.hold", await car(world, step))(world),
  "train.output": async (world) => ({
    check: (await world.ask("train.log", { limit: 100 })).trains.flatMap(({ checks }) => checks)[0].id,
  }),
  "branch.patch": async (world) => {
    const { base, head } = await world.ask("branch.diff", { who: "worker" });
    return { who: "worker", base, head, paths: ["work.txt"] };
  },
  "upload.put": () => ({
    id: crypto.randomUUID().slice(0, 8),
    name: "a.png",
    size: 65_536,
    offset: 0,
    bytes: new Uint8Array(65_536),
  }),
  reap: { dryRun: true },
  "worktree.vet": byPeer({ command: "git worktree remove ../other" }),

  ...each("queue.show queue.skip", question),
  "queue.answer": async (world, step) => ({ ...(await question(world, step)), answer: "Left" }),
  "queue.open": (world, step) => question(world, step, world.paned),
  "queue.dismiss": async (world, step) => {
    const agent = await visitor(world, step);
    for (const activity of ["working", "failed"]) await agent.request("agent.report", { activity, dialog: null });
    return {
      id: (await world.settled(async () => (await world.ask("queue")).find(({ actor }) => actor === agent.id))).id,
    };
  },
  "auto.on": how(everyAgent, undoneBy("auto.off")),
  "auto.off": how(everyAgent, following("auto.on")),
  // In auto mode these return at once.
  ask: async (world, step) =>
    following("auto.on", undoneBy("auto.off")(world, step), { question: world.unique("Why") })(world),
  "queue.dialog": byPeer(async (world, step) => {
    await world.ask("auto.on", undoneBy("auto.off")(world, step));
    const takes = ["allow", "deny"];
    return { ticket: world.unique("t"), kind: "permission", text: "Sure?", options: [], takes, holdsUpWork: true };
  }),
  "queue.answeredInPane": byPeer({ ticket: "gone" }),
  hook: (world, step) => {
    step.stdin = JSON.stringify(hookOf(world, "PostToolUse"));
    return {};
  },
  ...each("claude.event claude.answeredInPane", bySdk("PostToolUse", ticket)),
  "claude.wait": bySdk("PreToolUse"),
  "claude.taken": bySdk("PostToolUse", mailForSdk),
  "claude.listen": how({ as: "hooks" }, async (world) => {
    const payload = { ...hookOf(world, "Stop", "hooked"), cwd: world.folder("hooked") };
    await world.hooks.client.request("claude.event", { payload, ...ticket(world) });
    await world.ask("send", { to: "hooked", message });
    return { payload };
  }),

  slot: { command: ["true"] },
  "slot.take": byPeer((world, { after }) => {
    const taken = slot();
    after(() => world.peer.request("slot.release", taken));
    return { ...taken, label: "make" };
  }),
  "slot.release": byPeer(async (world) => {
    const taken = slot();
    await new Promise((onItem) =>
      world.peer.request("slot.take", { ...taken, label: "make" }, { onItem }).catch(() => {}),
    );
    return taken;
  }),
  "oneShot.report": byPeer({ program: "pi", transcript: null }),
  "oneShot.wait": byPeer({}),
  "budget.set": how(everyAgent, undoneBy("budget.remove", { scope: "net", usd: 500 }, { scope: "net" })),
  "budget.remove": following("budget.set", { scope: "net", usd: 500 }, { scope: "net" }),
  pause: how(everyAgent, undoneBy("resume")),
  resume: how(everyAgent, following("pause")),

  ...each("link.units link.units.watch link.service operate", {}),
  "link.dispatch": (world, { after }) => {
    const label = world.unique(`unit-${world.size.agents}`);
    after(() => world.ask("link.stop", { unit: label }));
    return { request: message, label, repo: world.app };
  },
  "link.stop": async (world) => ({ unit: await unitAtWork(world) }),
  "operate.stop": async (world) => ({ who: `${await unitAtWork(world)}@box` }),
  "operate.audit": { box: "box" },
  "link.relays": ({ team, relay }) => ({ team, relays: relay.origin, here: true }),
  "link.on": { name: "sweeper" },
  "link.send": ({ teammate }) => ({ device: teammate.id, message }),
  "link.wait": how({ refused: /no question/ }, { id: "m-0" }),
  "link.trust": ({ teammate }) => ({ device: teammate.id, level: "reply" }),
  "link.rotate": ({ team }) => ({ team }),
  "link.role": (world, step) =>
    undoneBy("link.role", inTeam({ role: "admin" })(world), inTeam({ role: "member" })(world))(world, step),
  "link.request": ({ team }) => ({ action: "rotate", team, reason: "It is due" }),
  "link.invite": how(notInRpc, inviting),
  "link.invite.show": how(notInRpc, invited),
  "link.invite.cancel": invited,
  "link.create": async (world, step) => {
    forgetting(world, step);
    return { relay: world.relay.origin, dir: world.folder(), token: await world.relay.quickToken() };
  },
  "link.join": async (world, step) => {
    forgetting(world, step);
    const { invite } = await world.teammate.ask("link.invite", { team: await world.newTeam(world.teammate) });
    return { invite, dir: world.folder() };
  },
  "link.approve": async (world, step) => {
    forgetting(world, step);
    return world.knock(await world.newTeam());
  },
  "link.remove": async (world, step) => {
    forgetting(world, step);
    return { team: await world.admit(await world.newTeam()), device: world.teammate.id };
  },
  "link.leave": async (world, step) => {
    forgetting(world, step);
    return { team: await world.newTeam() };
  },

  // Late, since a long answer stays in its pi's context and slows that pi's later calls.
  ...each("board.read session.status tower.list net.look", {}),
  broadcast: how(everyAgent, { message, scope: "all" }),
  "gui.pair": { origin: "https://desk.example.org" },
  "gui.revoke": how({ refused: /paired: none/ }, { device: "lost-phone" }),
  "gui.rotate": (world, { after }) => {
    after(() => world.openPage());
    return {};
  },
  ...each("restart stop", how({ ...everyAgent, once: true, only: ["sb"] })),
  "backup.restore": how({ ...wholeDatabase, only: ["sb"] }, async (world) => world.json("backup", world.folder())),
};
