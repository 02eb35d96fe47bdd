import { createMachine } from "xstate";
import * as z from "zod";
import { described } from "../../machines/describe.ts";
import { operateSessionChart } from "../../machines/operate/session.ts";
import { Access } from "../../src/box/access.ts";
import { pack, unpack } from "../../src/link/crypto/packing.ts";
import { Operator } from "../../src/operate/operator.ts";
import { bareRuntime } from "../support/bare-runtime.ts";
import { Changes } from "../support/changes.ts";

const agentChart = {
  name: "session",
  machine: createMachine({
    id: "agent",
    initial: "inside",
    states: { inside: { on: { moved: "outside" } }, outside: {} },
  }),
  bossEvents: {},
  describe: ({ id, active }) => ({
    ...described({ name: id, attention: null }),
    position: "main",
    workspace: active.has("inside") ? "/project" : "/private",
  }),
  explain: (code) => code,
};

/**
 * A box's end of a session, in this process, with the agents `ours` in the team's project and `theirs` outside it.
 * `answer` stands for the server's commands, and `ran` lists what reached them.
 */
export function loneOperator(answer) {
  const runtime = bareRuntime([operateSessionChart, agentChart]).open();
  const [ran, replies, changes] = [[], [], new Changes()];
  const team = { isIn: true, folder: "/project", roster: { members: new Map([["d", { role: "member" }]]) } };
  const policy = { dispatch: [], operate: [], operateAll: ["members"] };
  const access = new Access(runtime, new Map([["t", team]]), { read: () => policy });
  const rights = "operates all; dispatches into nothing";
  const move = (id) => runtime.transaction.atomically(() => runtime.tell(agentChart, id, { type: "moved" }));
  const session = runtime.transaction.atomically(() => {
    for (const id of ["ours", "theirs"]) runtime.create(agentChart, id, {});
    runtime.create(operateSessionChart, "op", { team: "t", device: "d", name: "ann" });
    return runtime.ask(operateSessionChart, "op", { type: "admit", facts: { barred: null, isMember: true, rights } });
  });
  move("theirs");
  const run = async (request, _, line) => {
    ran.push(request);
    return { result: await answer(request, line) };
  };
  const net = {
    core: { runtime, environments: { of: () => ({}) } },
    config: { limits: { requestsPerSecond: 1e6 } },
    paths: { agent: import.meta.dirname },
    page: { url: "http://localhost/token/" },
    box: { access },
    operate: { escapes: new Set() },
    queue: { items: { of: () => [] } },
    dispatcher: { run },
  };
  const operator = new Operator(net, session, team.folder, (bytes) => {
    replies.push(unpack(z.unknown(), bytes));
    changes.notify();
  });
  const ask = (id, command, input) => {
    operator.hear(pack({ id, command, input: { key: id, input } }));
    const last = () => replies.find((reply) => reply.id === id && !("item" in reply));
    return changes.until(last, () => `an answer to ${command}`).then(last);
  };
  return { runtime, operator, ran, replies, ask, move };
}
