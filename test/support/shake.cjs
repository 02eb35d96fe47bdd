// Loaded into every Node process of the tests when SHAKE is set. It halts the process for a moment after things that
// others can see, and makes some of its sockets and pipes lag, so that a rare order of events becomes a common one.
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
const { setTimeout } = globalThis;
const now = performance.now.bind(performance);
const cell = new Int32Array(new SharedArrayBuffer(4));

let spell = { until: 0, chance: 0 };

const drawMs = () => shortestMs * (longestMs / shortestMs) ** random();

/** Returns a function that grants a delay, or 0 once delays have had their share. */
function allowance(mostMs) {
  let [creditMs, at] = [mostMs, now()];
  return (ms) => {
    [creditMs, at] = [Math.min(mostMs, creditMs + (now() - at) * share), now()];
    if (ms > creditMs) return 0;
    creditMs -= ms;
    return ms;
  };
}

const grantHalt = allowance(longestMs);

/** A process is calm or slow for a spell: a race needs one side to keep its speed. */
function drawHalt() {
  const at = now();
  if (at > spell.until) spell = { until: at + spellMs, chance: [0, 0.1, 0.7][Math.floor(random() * 3)] };
  return random() < spell.chance ? grantHalt(drawMs()) : 0;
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

/** Order holds within one socket, and nothing promises it between two. */
function lagSomeSockets() {
  const { push, destroy } = Socket.prototype;
  const lags = new WeakMap();
  const release = (socket) => {
    for (const args of lags.get(socket)?.held.splice(0) ?? []) push.apply(socket, args);
  };
  Socket.prototype.push = function (...args) {
    if (!lags.has(this))
      lags.set(this, { ms: random() < 0.3 ? drawMs() : 0, grant: allowance(4 * longestMs), held: [] });
    const { ms, grant, held } = lags.get(this);
    if (held.length === 0 && !grant(ms)) return push.apply(this, args);
    if (held.push(args) === 1) setTimeout(release, ms, this);
    // Or a socket that is paused would be read without end.
    return this.readableFlowing !== false;
  };
  // The product rightly takes what a child has written to be there once it has exited. Only a test's own pis lag.
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (options) {
    const result = spawn.call(this, options);
    if (!process.env.VITEST || options.file !== process.execPath)
      for (const pipe of this.stdio ?? []) if (pipe) lags.set(pipe, { ms: 0, grant: () => 0, held: [] });
    return result;
  };
  // What came before a reset would have been read.
  Socket.prototype.destroy = function (error, ...rest) {
    if (error) release(this);
    return destroy.call(this, error, ...rest);
  };
}

lagSomeSockets();
haltAfter(Socket.prototype, "_write", "_writev", "_destroy", "connect");
haltAfter(ChildProcess.prototype, "spawn", "kill");
haltAfter(process, "kill");
haltAfter(fs, "writeFileSync", "appendFileSync", "renameSync", "rmSync");
delay(fs.promises, "readFile", "writeFile", "appendFile", "open", "rename", "rm", "mkdir", "readdir", "stat");
syncBuiltinESMExports();
