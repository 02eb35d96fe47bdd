import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, renameSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";

/** Fails on a file named `bad…`, and on `left-n` together with `right-n`. It notes each commit that it passes. */
export const usualCheck = [
  'for f in bad*; do [ -e "$f" ] && { echo "broken by $f"; exit 1; }; done',
  'for n in 0 1 2 3; do [ -e "left-$n" ] && [ -e "right-$n" ] && exit 1; done',
  'echo "$STRAW_BOSS_COMMIT" >> "$HOME/passed"',
].join("; ");

export const linesOf = (path) => (existsSync(path) ? readFileSync(path, "utf8").split("\n").filter(Boolean) : []);

/** Tests may share a net. */
const unusedName = (net, name) => (existsSync(join(net.home, name)) ? unusedName(net, `${name}x`) : name);

/** A repository with trains, driven through the boss's protocol client. */
export class Depot {
  #time = 1_700_000_000;

  constructor(net, { name = unusedName(net, "app"), base = "main", files, ...rules } = {}) {
    this.net = net;
    this.base = base;
    this.rules = { base, check: usualCheck, departAfterSeconds: 3600, ...rules };
    this.repo = net.repo(name, { "README.md": "# App\n", ...files, ".straw-boss.json": JSON.stringify(this.rules) });
    if (base !== "main") this.git("branch", "-m", base);
  }

  git(...args) {
    return this.net.git(this.repo, ...args);
  }

  write(path, content, options) {
    return this.net.write(join(this.repo, path), content, options);
  }

  read(path) {
    return readFileSync(join(this.repo, path), "utf8");
  }

  /** Changes the rules in the boss's checkout, in one step, since a held train may look at any time. */
  setRules(rules) {
    const next = this.write(".git/next-rules", JSON.stringify(Object.assign(this.rules, rules)));
    renameSync(next, join(this.repo, ".straw-boss.json"));
  }

  /**
   * Commits on branches without a checkout, in one process. Each is `name: files`, or `name: [files, from]`.
   * A file that is null is deleted.
   */
  branches(branches, author = "Ada <ada@example.org>") {
    const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
    const made = new Set();
    const stream = Object.entries(branches).map(([name, wish]) => {
      const [files, from = this.base] = Array.isArray(wish) ? wish : [wish];
      const changes = Object.entries(files).map(([path, text]) =>
        text === null ? `D ${path}\n` : `M 644 inline ${path}\n${data(text)}`,
      );
      const parent = `refs/heads/${from}${made.has(from) ? "" : "^0"}`;
      made.add(name);
      const head = `commit refs/heads/${name}\ncommitter ${author} ${this.#time++} +0000\n${data(`Work on ${name}`)}`;
      return `${head}from ${parent}\n${changes.join("")}\n`;
    });
    execFileSync("git", ["fast-import", "--quiet", "--force"], {
      cwd: this.repo,
      env: this.net.env,
      input: stream.join(""),
    });
    return Object.keys(branches);
  }

  /** Gives the repository a bare remote that its base tracks. */
  addRemote() {
    this.remote = `${this.repo} remote.git`;
    this.git("init", "-q", "--bare", "-b", this.base, this.remote);
    this.git("remote", "add", "origin", this.remote);
    this.git("push", "-qu", "origin", this.base);
    return this.remote;
  }

  request(command, input = {}) {
    return this.net.boss.request(`train.${command}`, { repo: this.repo, ...input });
  }

  add(branches, options) {
    return this.request("add", { branches: [branches].flat(), ...options });
  }

  /** The status once no train can move, with `states` and `car` by branch, and the `hold` if there is one. */
  async wait() {
    const status = await this.request("wait");
    const car = Object.fromEntries(status.cars.map((entry) => [entry.branch, entry]));
    const states = Object.fromEntries(status.cars.map(({ branch, state }) => [branch, state]));
    return { ...status, car, states, hold: status.trains.find(({ hold }) => hold)?.hold };
  }

  async depart() {
    await this.request("depart");
    return this.wait();
  }

  /** Makes the branches, queues them, and runs the train. */
  async run(branches, options) {
    await this.add(this.branches(branches), options);
    return this.depart();
  }

  files(revision = this.base) {
    return this.git("ls-tree", "-r", "--name-only", revision)
      .split("\n")
      .filter((name) => name !== "README.md" && !name.startsWith("."));
  }

  /** The commits that the base has pointed at since its first, and that `usualCheck` never passed. */
  unchecked() {
    const passed = linesOf(join(this.net.home, "passed"));
    const tips = this.git("log", "-g", "--format=%H", `refs/heads/${this.base}`).split("\n");
    return tips.filter((tip) => tip !== tips.at(-1) && !passed.includes(tip));
  }

  /** The view of the train that is in a state. */
  train(state) {
    const prefix = `${this.repo.split("/").at(-1)}-train-`;
    return this.net.actor(({ name, states }) => name.startsWith(prefix) && states[0].startsWith(state));
  }
}

/** Lets a test stop a command where it says `stop`, until `open()`. Named pipes, so nobody polls. */
export function barrier(net) {
  const folder = mkdtempSync(join(net.home, "barrier-"));
  const [armed, reached, opened] = ["armed", "reached", "opened"].map((part) => join(folder, part));
  execFileSync("mkfifo", [reached, opened]);
  return {
    stop: `if rm "${armed}" 2>/dev/null; then echo > "${reached}"; read _ < "${opened}"; fi`,
    arm: () => net.write(armed, ""),
    reached: () => readFile(reached),
    open: () => writeFile(opened, "\n"),
  };
}
