/** Stands in for the modules that `bundle.ts` lists: process tables, sockets, shells, checkouts, `gh` and notifications. */
import { Turns } from "../../../actors/fleet/turns.ts";
import { Line } from "../world/line.ts";
import { here } from "./here.ts";

const repositoryOf = (site) => here.world.repositories.get(site.repository);

export const identify = (pid) => here.world.computer.identify(pid);
export const ancestorsOf = () => [];

/** Those of the pi whose code is running. */
export const processFacts = new Proxy(
  {},
  {
    get: (_, name) => here.world.time.running[name],
    set: (_, name, value) => Reflect.set(here.world.time.running, name, value),
  },
);

export class StandingLine extends Line {
  constructor(_dist, _paths, owner) {
    super(here.world, here.world.time.running, owner);
  }
}

export class Notifier {
  notify() {}
}

export class Slots {
  folder = "/state/trains";
  #turns = new Turns();
  use = ({ repository }, slot, work) => this.#turns.take(`${repository}/${slot}`, () => work(`${repository}/${slot}`));
  logPath = (_, name) => `/state/${name}.log`;
  checkOut = async () => {};
  followSubmodules = async () => {};
  removeOldLogs = async () => {};
}

export function withCommitWriter(site, _file, work) {
  const write = async ({ tree, parents }) => repositoryOf(site).commit(tree, parents);
  return work({ write, writeUnsigned: write });
}

export async function placeOfBase(site) {
  const { obstacle } = repositoryOf(site);
  return obstacle ? { obstacle } : { checkout: null };
}

export const detachedBranches = async () => new Map();
export const forgetMove = async () => {};
/** The base is never checked out here. */
export const [standsAt, noteMove, undoMove, undoLostMove] = [];
export const tailOf = async () => "the end of a log";
export const prepare = async () => ({ outcome: "passed", detail: "exit 0" });

export function check(site, _slots, { commit, log, signal, env }) {
  const { world } = here;
  if (!world.serverSurvives()) return new Promise(() => {});
  const [command, hadNoRoom] = [world.computer.startCommand(env.slot), world.gitHasNoRoom];
  return new Promise((resolve) => {
    const end = (finding) => {
      world.computer.kill(command);
      resolve(finding);
    };
    signal.addEventListener("abort", () => end({ outcome: "cutShort", detail: "the signal SIGTERM" }));
    const finish = () => end(repositoryOf(site).check(commit, log, hadNoRoom || world.gitHasNoRoom));
    world.time.after(world.dice.between(50, 4000), () => command.alive && finish());
  });
}

export const runCommand = (site, step, { commit }) =>
  here.world.outside(here.world.dice.between(10, 2000), () => repositoryOf(site).deploy(step, commit));

export const landByPullRequest = (site, _remote, order) =>
  here.world
    .outside(here.world.dice.between(1, 20), () => repositoryOf(site).propose(order))
    .then((result) => {
      order.onPullRequest(`https://host.example/${order.train}`, [{ id: "1", author: "bot", text: "Looks fine." }]);
      return result;
    });

export const closePullRequest = async () => {};
export const wordsOf = ({ stderr }) => stderr;
