import { connect, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { answerMs } from "./host.ts";

/** Herdr's own "no", as opposed to its silence. */
export class HerdrError extends Error {
  readonly code: string;

  constructor({ code, message }: { code: string; message: string }) {
    super(`Herdr: ${message}`);
    this.code = code;
  }
}

/** One request to a connection. It is never half-closed, which Herdr takes for a disconnect. */
export function sendToHerdr(path: string, method: string, params: object, onLine: (line: string) => void): Socket {
  const socket = connect(process.platform === "win32" ? `\\\\.\\pipe\\${path}` : path).on("error", () => {});
  socket.write(`${JSON.stringify({ id: "sb", method, params })}\n`);
  createInterface(socket)
    .on("line", onLine)
    .on("error", () => {});
  return socket;
}

function resultOf<Result>(line: string): Result {
  const { result, error } = JSON.parse(line) as { result: Result; error?: { code: string; message: string } };
  if (error) throw new HerdrError(error);
  return result;
}

export async function callHerdr<Result>(
  path: string,
  method: string,
  params: object,
  timeoutMs = answerMs,
): Promise<Result> {
  const { promise, resolve, reject } = Promise.withResolvers<string>();
  const socket = sendToHerdr(path, method, params, resolve);
  socket.on("close", () => reject(new Error(`Herdr at ${path} does not answer`)));
  socket.setTimeout(timeoutMs, () => socket.destroy());
  return resultOf(await promise.finally(() => socket.destroy()));
}
