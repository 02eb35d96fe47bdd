/** What agents do in one turn. */
import { projectFileName } from "../../../machines/train/project.ts";
import { Line } from "../world/line.ts";
import { base } from "../world/repository.ts";

const resources = ["src", "src/a", "src/b", "port:80", "lock:db"];
const launcher = { model: null, models: [], trusted: null };

/** Sends a text that the record follows. `receiptOf` reads the message's id or receiver from the answer. */
export async function sendLetter({ record }, sender, send, receiptOf = ({ id }) => ({ id })) {
  const letter = record.write(sender);
  const { result } = await send(letter.text);
  const receipt = result && receiptOf(result);
  if (receipt) record.acknowledged(letter, receipt);
  return result;
}

export const someAgent = (world) => world.dice.pick(world.living("session", "subagent"))?.id ?? "nobody";

/** Commits on a branch, new or not: mostly good work, else a bad file, a conflict, half of a bad pair, or new rules. */
export function commitWork(world, repository, branch) {
  const { dice } = world;
  const { refs } = repository;
  const others = [...refs.keys()].filter((ref) => ref.startsWith("refs/heads/"));
  const parent = refs.get(`refs/heads/${branch}`) ?? refs.get(dice.chance(0.15) ? dice.pick(others) : base);
  const content = dice.weighted({ good: 12, bad: 3, conflict: 2, left: 1, right: 1, rules: 1, repair: 1 });
  const files = {
    conflict: () => ({ shared: world.newName("line-") }),
    rules: () => ({
      [projectFileName]: JSON.stringify({ ...JSON.parse(repository.rules()), check: world.newName("check-") }),
    }),
    repair: () => ({ broken: undefined, [branch]: world.newName("good-") }),
    good: () => ({ [branch]: world.newName("good-") }),
  }[content]?.() ?? { [branch]: content };
  refs.set(`refs/heads/${branch}`, repository.change(parent, files));
  world.say("git", `${branch} gets ${refs.get(`refs/heads/${branch}`)} (${content}) on ${parent}`);
}

export const queueBranch = (pi, branch) => pi.call("train.car", { action: "add", branch });

export const report = (pi) => pi.call("tower.call", { message: "Done.", why: "milestone" });

/** `sb slot`, in a process of its own. Its command outlives it if it is killed. */
function runHeavyCommand({ world, token, cwd }) {
  const { computer, time, dice, record } = world;
  const id = world.newName("slot-00000000-");
  const process = computer.spawn(id.replace("-00000000", ""), { holdsSlot: true });
  const line = new Line(world, process, { hello: () => ({ cwd, env: { STRAW_BOSS_TOKEN: token } }) });
  let command;
  async function onItem({ env }) {
    if (!env || command) return;
    command = computer.startCommand(id);
    await time.sleep(dice.between(20, 6000));
    computer.kill(command);
    record.givenBack.add(id);
    await Promise.race([line.connected && line.call("slot.release", { id }), time.sleep(2000)]);
    computer.kill(process);
  }
  void line.call("slot.take", { id, label: "build" }, { onItem }).then(() => command || computer.kill(process));
}

/** A dispatch that is late or repeated may still reach the server after what its session does from now on. */
function giveBenefitOfDoubt({ world, session }) {
  for (const { name, isStarted } of session.children) if (!isStarted) world.record.unplanned.delete(name);
}

function takeDuty(pi, command, input) {
  pi.session.mayHaveDuty = true;
  giveBenefitOfDoubt(pi);
  return pi.call(command, input);
}

const someChild = ({ world, session }) => world.dice.pick(session.children)?.name ?? "nobody";

export const tools = {
  promote: (pi) => pi.call("session.promote", {}),
  duty: (pi) =>
    takeDuty(pi, "session.duty", {
      duty: pi.world.dice.pick(["integrator", "standing", "coordinator"]),
      reason: "Why not.",
    }),
  rename: (pi) => takeDuty(pi, "session.rename", { name: pi.world.dice.pick(["integ shop", "ada"]) }),

  send: (pi) =>
    sendLetter(pi.world, pi, (message) => pi.call("send", { to: someAgent(pi.world), message, followUp: false })),
  broadcast: (pi) =>
    pi.call("broadcast", { message: "News.", scope: pi.world.dice.pick(["workspace", "all", "towers"]) }),

  async plan(pi) {
    const { session, world } = pi;
    const hasGraph = world.dice.chance(0.85);
    const blockedBy = world.dice.chance(0.3) ? [1 + world.dice.below(2)] : [];
    if (hasGraph) {
      session.plans++;
      giveBenefitOfDoubt(pi);
    }
    const metadata = hasGraph ? { graph: "single-loop" } : {};
    const { result } = await pi.call("session.todo", {
      action: "create",
      subject: "Work",
      metadata,
      blockedBy,
      owner: blockedBy.length > 0 ? "held-back" : "anybody",
    });
    if (result && hasGraph) session.todos.push({ id: result.tasks.at(-1).id, pi });
  },
  async finishPlan(pi) {
    const todo = pi.session.todos.pop();
    // After /new the same id names another todo.
    if (todo?.pi.file !== pi.file) return;
    const { result } = await pi.call("session.todo", { action: "update", id: todo.id, status: "completed" });
    if (result) pi.session.plans--;
  },
  async dispatch(pi) {
    const { session, world } = pi;
    const agent = world.dice.pick(["worker", "worker", "scout"]);
    if (agent === "worker" && session.plans === 0 && world.dice.chance(0.6)) await tools.plan(pi);
    const child = { name: world.dice.chance(0.1) ? "held-back" : world.newName(`${agent}-`), isStarted: false };
    const isUnplanned = agent === "worker" && session.plans === 0 && !session.mayHaveDuty;
    if (isUnplanned && child.name !== "held-back") world.record.unplanned.add(child.name);
    session.children.push(child);
    const start = (task) => pi.call("subagent.start", { name: child.name, agent, task, launcher });
    child.isStarted = Boolean(await sendLetter(world, null, start, ({ id }) => ({ to: id })));
  },
  interruptChild: (pi) => pi.call("subagent.interrupt", { name: someChild(pi) }),
  resumeChild: (pi) =>
    sendLetter(
      pi.world,
      pi,
      (message) => pi.call("subagent.resume", { name: someChild(pi), message }),
      ({ id }) => ({ to: id }),
    ),

  callTower(pi) {
    const { dice } = pi.world;
    const call = { why: dice.pick(["blocked", "blocked", "shared", "milestone"]), reply: dice.chance(0.5) };
    if (call.why === "milestone") return report(pi);
    return sendLetter(
      pi.world,
      null,
      (message) => pi.call("tower.call", { ...call, message }),
      ({ id, woke }) => woke && { id },
    );
  },

  claim(pi) {
    const { dice } = pi.world;
    const what = Array.from({ length: 1 + dice.below(2) }, () => dice.pick(resources));
    return pi.session ? pi.call("claims.change", { claim: what }) : pi.call("claims.take", { what });
  },
  release: (pi) =>
    pi.call("claims.release", pi.world.dice.chance(0.5) ? {} : { what: [pi.world.dice.pick(resources)] }),
  write: (pi) => pi.call("file.writing", { path: "src/a" }),
  heavy: runHeavyCommand,

  queueCar(pi) {
    const { world, session, cwd } = pi;
    const branch = (world.dice.chance(0.25) && world.dice.pick(session.branches)) || world.newName("branch-");
    session.branches.push(branch);
    commitWork(world, world.repositories.get(cwd), branch);
    return queueBranch(pi, branch);
  },
  async mindTrain(pi) {
    const { dice } = pi.world;
    await takeDuty(pi, "session.rename", { name: `integ ${pi.cwd.slice(1)}` });
    const branch = dice.pick(pi.world.living("car"))?.context.branch ?? "none";
    return pi.call("train.car", { action: dice.pick(["hold", "release", "release", "return", "depart"]), branch });
  },
  withdrawCar: (pi) => pi.call("train.car", { action: "withdraw", branch: pi.session.branches.at(-1) ?? "none" }),

  ask: (pi) => pi.wait("ask", { question: "Which?", options: ["This", "That"], ticket: pi.world.newName("ticket-") }),
  dialog: (pi) =>
    pi.showingDialog("Allow?", async () => {
      const { dice, time } = pi.world;
      const ticket = pi.world.newName("ticket-");
      const dialog = { ticket, kind: "permission", text: "Allow?", options: [], takes: ["allow", "deny"] };
      const inQueue = pi.wait("queue.dialog", { ...dialog, holdsUpWork: dice.chance(0.7) });
      if (dice.chance(0.6)) return inQueue;
      await time.sleep(dice.between(10, 3000));
      return pi.call("queue.answeredInPane", { ticket });
    }),
};
