import { projectFileName } from "../../../machines/train/project.ts";

export const base = "refs/heads/main";
const tracking = "refs/remotes/origin/main";
const passed = { outcome: "passed", detail: "exit 0" };
const failed = { outcome: "failed", detail: "exit 1" };
const brokenChecks = ["cutShort", "couldNotStart", "timedOut"].map((outcome) => ({
  outcome,
  detail: "no fault of the code",
}));
const writing = new Set(["merge-tree", "update-ref", "fetch"]);

/** A repository with perhaps a remote, and as much of the git program as trains run. */
export class Repository {
  refs = new Map();
  /** The remote's base, if there is a remote. */
  remote = null;
  obstacle = null;
  isUnreachable = false;
  #world;
  #commits = new Map();
  #trees = new Map();
  #treeIds = new Map();

  constructor(world, path, rules) {
    this.#world = world;
    this.path = path;
    const first = this.commit(this.#tree({ [projectFileName]: JSON.stringify(rules) }), []);
    this.refs.set(base, first);
    if (rules.remote) this.remote = first;
  }

  /** The base that counts: the remote's, if there is one. */
  tip = () => this.remote ?? this.refs.get(base);
  filesAt = (commit) => this.#trees.get(this.#commits.get(commit).tree);
  rules = () => this.filesAt(this.refs.get(base))[projectFileName];
  contains = (commit, ancestor) => this.#commits.get(commit).history.has(ancestor);

  /** The heads that are merged between the base and a commit built on it. A squash shows none. */
  headsUpTo(commit) {
    if (this.contains(this.tip(), commit)) return [];
    const [parent, ...heads] = this.#commits.get(commit).parents;
    return [...this.headsUpTo(parent), ...heads];
  }

  /** The truth that checks find: a bad file, or two that fail only together. */
  isGood(commit) {
    const contents = Object.values(this.filesAt(commit));
    return !contents.includes("bad") && !(contents.includes("left") && contents.includes("right"));
  }

  commit(tree, parents) {
    const id = `c${this.#commits.size}`;
    const history = new Set([id, ...parents.flatMap((parent) => [...this.#commits.get(parent).history])]);
    this.#commits.set(id, { tree, parents, history, age: this.#commits.size });
    return id;
  }

  /** A file whose content is undefined is deleted. */
  change(parent, files) {
    return this.commit(this.#tree({ ...this.filesAt(parent), ...files }), [parent]);
  }

  /** On a full disk it fails as a bad commit does. */
  check(commit, log, metFullDisk) {
    const { faults, dice, record } = this.#world;
    if (metFullDisk) return failed;
    const isBroken = faults.strikes("broken check");
    if (isBroken || !this.isGood(commit) || faults.strikes("flaky check")) {
      record.checkFailed(this, commit, log);
      return isBroken ? dice.pick(brokenChecks) : failed;
    }
    record.checkPassed(this, commit);
    return passed;
  }

  deploy(step, commit) {
    if (step === "run") this.#world.record.deployed(this, commit);
    return this.#world.faults.strikes("failed deploy") ? failed : passed;
  }

  /** The host's side of a pull request. */
  propose({ from, commit, cars }) {
    const { dice, faults } = this.#world;
    if (this.contains(this.remote, commit)) return { type: "landed", tip: commit, obstacle: null };
    if (this.remote !== from) return { type: "baseMoved" };
    if (dice.chance(0.5)) return { type: "hostPending", inDoubt: dice.chance(0.3) };
    if (faults.strikes("hosted check fails")) {
      this.#world.record.hostedCheckFailed(cars);
      return { type: "hostRefused", drop: { cause: "hosted-check", reason: "a hosted check failed." } };
    }
    this.#world.record.baseMoved(this, commit);
    if (this.refs.get(base) === from) this.refs.set(base, commit);
    this.remote = commit;
    return { type: "landed", tip: commit, obstacle: null };
  }

  git(args, input = "") {
    const [name, ...rest] = args[0].startsWith("--") ? args.slice(1) : args;
    if (!this.#commands[name]) throw new Error(`git ${name} is not simulated`);
    if (this.#world.faults.strikes("git fails")) return { code: 128, stderr: "fatal: out of memory" };
    if (this.#world.gitHasNoRoom && writing.has(name) && rest[0] !== "--stdin")
      return { code: 128, stderr: "error: unable to write file" };
    const answer = this.#commands[name](rest, input.split("\n").filter(Boolean));
    return typeof answer === "string" ? { stdout: answer } : answer;
  }

  #commands = {
    "symbolic-ref": ([, ref]) => (ref === "HEAD" ? base : { code: 1 }),
    "ls-tree": () => projectFileName,
    log: () => "",
    status: () => (this.#world.dice.chance(0.7) ? " M file" : ""),
    "merge-base": ([, ancestor, tip]) => ({ code: this.contains(this.refs.get(tip) ?? tip, ancestor) ? 0 : 1 }),
    "rev-parse": (args) => {
      const [name, peel] = args.at(-1).split("^");
      const commit = this.#commits.has(name) ? name : this.refs.get(name === "HEAD" ? base : name);
      if (!commit) return { code: 1 };
      return peel === "{tree}" ? this.#commits.get(commit).tree : commit;
    },
    "for-each-ref": ([, ...refs]) =>
      refs.flatMap((ref) => (this.refs.has(ref) ? `${ref}\0${this.refs.get(ref)}\0` : [])).join("\n"),
    "cat-file": ([kind, blob], lines) =>
      kind === "blob" ? blob : lines.map((line) => this.filesAt(line.split(":")[0])[projectFileName]).join("\n"),
    "rev-list": ([option], lines) => (option === "--boundary" ? this.#boundary(lines) : ""),
    "merge-tree": (args) => this.#merge(...args.slice(-2)),
    "update-ref": (args) => {
      if (args[0] === "--stdin") return "";
      const [ref, to, from] = args.slice(-3);
      if (this.refs.get(ref) !== from) return { code: 128, stderr: `fatal: ${ref} is not at ${from}` };
      if (!this.remote) this.#world.record.baseMoved(this, to);
      this.refs.set(ref, to);
      return "";
    },
    fetch: () => {
      if (this.isUnreachable) return { code: 128, stderr: "fatal: the remote cannot be reached" };
      this.refs.set(tracking, this.remote);
      return "";
    },
    push: (args) => {
      const [commit] = args.at(-1).split(":");
      if (this.isUnreachable || !this.contains(commit, this.remote)) return { code: 1, stderr: "! [rejected]" };
      this.#world.record.baseMoved(this, commit);
      this.remote = commit;
      this.isUnreachable = this.#world.faults.strikes("push unanswered");
      if (this.isUnreachable) return { code: 128, stderr: "fatal: the remote end hung up" };
      this.refs.set(tracking, commit);
      return "";
    },
  };

  #tree(files) {
    const entries = Object.entries(files).filter(([, content]) => content !== undefined);
    const key = entries.sort().join();
    if (!this.#treeIds.has(key)) this.#treeIds.set(key, `t${this.#treeIds.size}`);
    this.#trees.set(this.#treeIds.get(key), Object.fromEntries(entries));
    return this.#treeIds.get(key);
  }

  #boundary(lines) {
    const tips = lines.flatMap((line) => (line.startsWith("^") && this.refs.get(line.slice(1))) || []);
    const isOld = (commit) => tips.some((tip) => this.contains(tip, commit));
    const listed = new Set(lines.filter((line) => !line.startsWith("^") && !isOld(line)));
    const rows = [];
    for (const commit of listed) {
      const { tree, parents } = this.#commits.get(commit);
      rows.push(`${isOld(commit) ? "-" : ">"} ${commit} ${tree} ${parents.join(" ")}`);
      if (!isOld(commit)) for (const parent of parents) listed.add(parent);
    }
    return rows.join("\n");
  }

  #merge(ours, theirs) {
    const common = [...this.#commits.get(theirs).history].filter((commit) => this.contains(ours, commit));
    const [fork] = common.sort((a, b) => this.#commits.get(b).age - this.#commits.get(a).age);
    const [was, mine, other] = [fork, ours, theirs].map(this.filesAt);
    const changed = Object.keys({ ...was, ...other }).filter((name) => other[name] !== was[name]);
    const conflicts = changed.filter((name) => mine[name] !== was[name] && mine[name] !== other[name]);
    const tree = this.#tree({ ...mine, ...Object.fromEntries(changed.map((name) => [name, other[name]])) });
    return { code: conflicts.length > 0 ? 1 : 0, stdout: [tree, ...conflicts].join("\0") };
  }
}
