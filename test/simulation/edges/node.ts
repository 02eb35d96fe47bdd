/** As much of Node's file system, processes and timers as the simulated parts of the product call. */
import { projectFileName } from "../../../machines/train/project.ts";
import { here } from "./here.ts";

const missing = Object.assign(new Error("no such file"), { code: "ENOENT" });
const folder = { isDirectory: () => true, isFile: () => false };
const file = { isDirectory: () => false, isFile: () => true, size: 1 };

function entryAt(path) {
  const [, top, name, ...deeper] = path.split("/");
  if (top === "state") return path.includes(".") ? null : folder;
  if (!here.world.repositories.has(`/${top}`) || deeper.length > 0) return null;
  if (name === projectFileName) return file;
  return name === undefined || name === ".git" ? folder : null;
}

/** Now and then the disk is slow, so that other things happen while a handler awaits it. */
function answer(value) {
  const { dice, time } = here.world;
  const settle = () => value ?? Promise.reject(missing);
  return dice.chance(0.05) ? time.sleep(dice.between(1, 30)).then(settle) : Promise.resolve(settle());
}

export const stat = (path) => answer(entryAt(path));
export const lstat = stat;
export const realpath = (path) => answer(path);
export const statfs = async () => {
  const free = here.world.gitHasNoRoom ? 0 : 1e6;
  return { blocks: 1e6, bsize: 4096, bfree: free, bavail: free, files: 0 };
};
export const readdir = async () => [];
export const readFile = (path) => answer(Buffer.from(here.world.repositories.get(`/${path.split("/")[1]}`).rules()));
export const rm = async () => {};
export const mkdirSync = () => {};
export const existsSync = (path) => entryAt(path) !== null;

const sleep = (ms, value) => here.world.time.sleep(ms).then(() => value);

export { sleep as setTimeout };

/** Git is the one program that the simulated parts start themselves. */
export function spawn(_git, [, cwd, ...args]) {
  const { world } = here;
  const { dice, time } = world;
  const repository = world.repositories.get(`/${cwd.split("/")[1]}`);
  const listeners = {};
  const pipe = (name) => ({
    setEncoding: () => ({ on: (_, listener) => Reflect.set(listeners, name, listener) }),
    removeAllListeners() {},
  });
  const stdin = {
    on: () => stdin,
    async end(input) {
      const isSlow = world.faults.strikes("slow git");
      const isSlowToAnswer = isSlow && dice.chance(0.5);
      if (isSlow && !isSlowToAnswer) await time.sleep(dice.between(100, 15_000));
      const { code, stdout, stderr } = await world.outside(dice.between(1, 8), () => repository.git(args, input));
      if (isSlowToAnswer) await time.sleep(dice.between(100, 15_000));
      listeners.stdout(stdout ?? "");
      listeners.stderr(stderr ?? "");
      listeners.close(code ?? 0);
    },
  };
  const on = (event, listener) => Reflect.set(listeners, event, listener);
  return { stdin, stdout: pipe("stdout"), stderr: pipe("stderr"), on };
}
