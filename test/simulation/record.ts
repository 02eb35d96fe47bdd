import { covers } from "../../machines/claims/resource.ts";
import { secondRunUpTo } from "../../machines/train/patience.ts";

export const invariants = {
  main: "one main per tab",
  tower: "one tower per workspace",
  mail: "no acknowledged message lost or doubled",
  plan: "no unplanned worker",
  train: "no unchecked commit landed",
  blame: "no car dropped for a full disk or one flake",
  holder: "no claim or slot outliving its holder",
  cost: "no model call costed twice",
  waiting: "nothing waiting on nobody",
};

const carriesLetters = new Set(["message", "task", "blocked", "shared"]);
const twice = (values) => values.find((value, index) => values.indexOf(value) !== index);

/** The world's own record of what happened, and the invariants that must hold at every moment. */
export class Record {
  /** Each text that somebody tried to send, by its mark. */
  letters = new Map();
  failedMail = [];
  /** The names of workers that were asked for while their launcher had, for certain, no plan and no duty. */
  unplanned = new Set();
  /** Slots whose holders left a note that they had finished. */
  givenBack = new Set();
  #world;
  #passed = new Set();
  #deployed = new Map();
  /** The commit of each check that failed with room on the disk, by its log. */
  #failed = new Map();
  /** The cars that have boarded each train. */
  #riders = new Map();
  /** A car for each time that it failed hosted checks alone. */
  #failedHosted = [];

  constructor(world) {
    this.#world = world;
  }

  /** `sender` is given where it waits for each answer, so that its letters have an order. */
  write(sender) {
    const letter = { text: this.#world.newName("letter-"), number: this.letters.size, sender, files: [] };
    this.letters.set(letter.text, letter);
    return letter;
  }

  acknowledged(letter, { id, to }) {
    Object.assign(letter, { isAcknowledged: true, to, ackedAs: id });
    this.#world.counts.acknowledged++;
  }

  /** A message has entered a session file. */
  read({ file, process }, { kind, id, text }) {
    const world = this.#world;
    const letter = carriesLetters.has(kind) && this.letters.get(text);
    world.say(process.name, `reads ${kind} ${id}: ${text.slice(0, 70).replaceAll("\n", " ")}`);
    if (!letter) return;
    // A run that ended early hands its events to the next, marked as possibly handled.
    const isDoubled = (letter.id ?? id) !== id || (letter.files.includes(file) && !process.isRun);
    if (isDoubled) world.fail(invariants.mail, `${process.name} got ${text} twice`);
    const overtaker = [...this.letters.values()].find(
      (other) =>
        letter.sender && other.sender === letter.sender && other.number > letter.number && other.files.includes(file),
    );
    if (overtaker && !process.isRun)
      world.fail(invariants.mail, `${process.name} got ${overtaker.text} before ${text}`);
    letter.id = id;
    letter.files.push(file);
  }

  launched(name) {
    if (this.unplanned.has(name)) this.#world.fail(invariants.plan, `${name} was started without a plan`);
  }

  commandStarted(running) {
    const { max } = this.#world.config.slots;
    if (running > max) this.#world.fail(invariants.holder, `${running} heavy commands run in ${max} slots`);
  }

  checkPassed({ path }, commit) {
    this.#passed.add(`${path} ${commit}`);
  }

  checkFailed({ path }, commit, log) {
    this.#failed.set(log, `${path} ${commit}`);
  }

  hostedCheckFailed(cars) {
    if (cars.length === 1) this.#failedHosted.push(...cars);
  }

  #droppedByHost(id, { branch }) {
    if (this.#failedHosted.filter((car) => car === id).length < 2)
      this.#world.fail(invariants.blame, `${branch} was dropped without two hosted failures of its own`);
  }

  #dropped({ branch, log, train }) {
    const commit = this.#failed.get(log);
    const failures = [...this.#failed.values()].filter((other) => other === commit).length;
    // A long train may spare the second run.
    const needed = this.#riders.get(train)?.size > secondRunUpTo.cars ? 1 : 2;
    if (failures < needed)
      this.#world.fail(invariants.blame, `${branch} was dropped after ${failures} failures of its own`);
  }

  /** The server moves the base that counts. */
  baseMoved(repository, commit) {
    const world = this.#world;
    const fail = (why) => world.fail(invariants.train, `the base of ${repository.path} moved to ${commit}, ${why}`);
    world.say("git", `the base of ${repository.path} moves to ${commit}`);
    world.counts.landings++;
    if (!this.#passed.has(`${repository.path} ${commit}`)) fail("which passed no check");
    if (!repository.contains(commit, repository.tip())) fail(`which lacks ${repository.tip()}`);
    const riding = world.living("car").filter(({ value }) => /riding/.test(value));
    const stowaway = repository.headsUpTo(commit).find((head) => !riding.some(({ context }) => context.head === head));
    if (stowaway) fail(`with ${stowaway}, whose car is on no train`);
  }

  deployed(repository, commit) {
    const last = this.#deployed.get(repository) ?? commit;
    if (!repository.contains(commit, last))
      this.#world.fail(invariants.train, `${commit} was deployed over the newer ${last}`);
    this.#deployed.set(repository, commit);
  }

  /** Looks at what is on disk after each commit that concerns it. */
  committed(changed) {
    const world = this.#world;
    const concerns = (chart) => changed.some((actor) => actor.chart === chart);
    if (changed.some(({ position }) => position === "main")) {
      const mains = world.living("session").filter(({ position }) => position === "main");
      const tab = twice(mains.map(({ context }) => context.tab));
      if (tab) world.fail(invariants.main, `${tab} has two mains`);
    }
    if (concerns("tower")) {
      const workspace = twice(world.living("tower").map(({ context }) => context.workspace));
      if (workspace) world.fail(invariants.tower, `${workspace} has two towers`);
    }
    if (concerns("run")) {
      const atWork = world.living("run").filter(({ value, context }) => context.desk && value.includes("live"));
      const desk = twice(atWork.map(({ context }) => context.deskName));
      if (desk) world.fail(invariants.tower, `${desk} has two runs at once`);
    }
    if (concerns("claim") || changed.some(({ ended, position }) => ended && position)) this.#checkClaims();
    for (const { id, chart, value, context } of changed) {
      if (chart === "car" && context.train)
        this.#riders.set(context.train, (this.#riders.get(context.train) ?? new Set()).add(id));
      if (chart === "car" && context.cause === "check") this.#dropped(context);
      if (chart === "car" && context.cause === "hosted-check") this.#droppedByHost(id, context);
      if (chart !== "car" || value !== '"landed"') continue;
      const repository = world.repositories.get(context.repository);
      if (!repository.contains(repository.tip(), context.commit))
        world.fail(invariants.train, `${context.branch} counts as landed, but the base lacks ${context.commit}`);
    }
  }

  #checkClaims() {
    const world = this.#world;
    const { actors } = world.disk;
    // What a crashed claim has been told waits for it.
    const claims = world
      .living("claim")
      .filter(({ supervision }) => (supervision?.health ?? "recovered") === "recovered");
    const orphan = claims.find(({ context }) => actors.get(context.holder)?.ended);
    if (orphan)
      world.fail(invariants.holder, `${orphan.id} is open, and its holder ${orphan.context.holder} has ended`);
    const held = claims.filter(({ value }) => value.includes("held")).map(({ context }) => context);
    const areKin = (a, b) => a === b || actors.get(a)?.context.parent === b || actors.get(b)?.context.parent === a;
    for (const [one, other] of held.flatMap((a) => held.map((b) => [a, b]))) {
      const shared = one.resources.find((own) => other.resources.some((resource) => covers(own, resource)));
      if (shared && !areKin(one.holder, other.holder))
        world.fail(invariants.holder, `${one.holder} and ${other.holder} both hold ${shared}`);
    }
  }
}
