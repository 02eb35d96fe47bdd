import { connect, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { inTime } from "../protocol/in-time.ts";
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
  const { promise, resolve } = Promise.withResolvers<string | undefined>();
  const socket = sendToHerdr(path, method, params, resolve).on("close", () => resolve(undefined));
  const line = await inTime(timeoutMs, promise);
  socket.destroy();
  if (line === undefined) throw new Error(`Herdr at ${path} does not answer`);
  return resultOf(line);
}
