// Loaded into every Node process of the tests when SHAKE is set. It halts the process for a moment after things that
// others can see, as a busy computer might, so that a rare order of events becomes a common one.
const { ChildProcess } = require("node:child_process");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { Socket } = require("node:net");
const { setTimeout: sleep } = require("node:timers/promises");

const shortestMs = 10;
const longestMs = Number(process.env.SHAKE);
const spellMs = 1500;
/** Halts may take this share of the time, so that a test of thousands of frames still ends. */
const share = 0.6;
const { random } = Math;
const now = performance.now.bind(performance);
const cell = new Int32Array(new SharedArrayBuffer(4));

let spell = { until: 0, chance: 0 };
let credit = { ms: longestMs, at: now() };

/** A process is calm or slow for a spell: a race needs one side to keep its speed. */
function drawHalt() {
  const at = now();
  if (at > spell.until) spell = { until: at + spellMs, chance: [0, 0.1, 0.7][Math.floor(random() * 3)] };
  if (random() >= spell.chance) return 0;
  credit = { ms: Math.min(longestMs, credit.ms + (at - credit.at) * share), at };
  const ms = shortestMs * (longestMs / shortestMs) ** random();
  if (ms > credit.ms) return 0;
  credit.ms -= ms;
  return ms;
}

function haltAfter(owner, ...names) {
  for (const name of names)
    owner[name] = new Proxy(owner[name], {
      apply(act, self, args) {
        const result = act.apply(self, args);
        Atomics.wait(cell, 0, 0, drawHalt());
        return result;
      },
    });
}

function delay(owner, ...names) {
  for (const name of names)
    owner[name] = new Proxy(owner[name], {
      apply(act, self, args) {
        const ms = drawHalt();
        return ms > 0 ? sleep(ms).then(() => act.apply(self, args)) : act.apply(self, args);
      },
    });
}

haltAfter(Socket.prototype, "_write", "_writev", "_destroy", "connect");
haltAfter(ChildProcess.prototype, "spawn", "kill");
haltAfter(process, "kill");
haltAfter(fs, "writeFileSync", "appendFileSync", "renameSync", "rmSync");
delay(fs.promises, "readFile", "writeFile", "appendFile", "open", "rename", "rm", "mkdir", "readdir", "stat");
syncBuiltinESMExports();
