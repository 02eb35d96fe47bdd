/** The bundler puts these in place of the globals of the same names. */
import { here } from "./here.ts";

const later = (run, ms = 0) => here.world.time.after(ms, run);
const cancel = (timer) => timer?.cancel();
const endOfTick = (run) => here.world.time.after(0, run);
const wallClock = () => here.world?.time.wall() ?? 0;
const steadyClock = () => here.world?.time.now ?? 0;
const random = () => here.world?.dice.fraction() ?? 0;
const environment = {};

function randomBytes(bytes) {
  for (let index = 0; index < bytes.length; index++) bytes[index] = here.world.dice.below(256);
  return bytes;
}

function timeout(ms) {
  const controller = new AbortController();
  later(() => controller.abort(), ms);
  return controller.signal;
}

/** The extension prints what it catches. */
const printError = (...words) =>
  here.world.fail("no unexpected error", words.map((word) => word?.stack ?? word).join(" "));

export {
  cancel as clearTimeout,
  endOfTick as setImmediate,
  environment as "process.env",
  later as setTimeout,
  printError as "console.error",
  random as "Math.random",
  randomBytes as "crypto.getRandomValues",
  steadyClock as "performance.now",
  timeout as "AbortSignal.timeout",
  wallClock as "Date.now",
};
