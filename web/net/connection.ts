import { createAtom, useSelector } from "@xstate/store-preact";
import { Refusal } from "../../machines/refusal.ts";
import { Client } from "../../src/protocol/client.ts";

export type ConnectionState = "connecting" | "online" | "lost" | "signed-out";

const longestPauseMs = 3000;
const pulseMs = 15_000;
const answerWithinMs = 10_000;
/** The WebSocket close code for a frame over the limit. */
const tooBig = 1009;

export const client = new Client();
export const connection = createAtom<ConnectionState>("connecting");
export const useOnline = (): boolean => useSelector(connection, (state) => state === "online");

/** A browser does not say why a WebSocket was refused, but it does for a file. */
const isSignedOut = (): Promise<boolean> =>
  fetch("index.html", { method: "HEAD", signal: AbortSignal.timeout(answerWithinMs) }).then(
    ({ status }) => status === 403,
    () => false,
  );

/** A phone that changes networks, or a server that hangs, closes nothing. Only a tab that is shown asks. */
function watchPulse(signal: AbortSignal, onSilence: () => void): void {
  const ask = (): void => {
    if (document.hidden) return;
    const deadline = setTimeout(() => signal.aborted || onSilence(), answerWithinMs);
    const answered = (): void => clearTimeout(deadline);
    client.request("gui.ping", {}, { signal }).then(answered, answered);
  };
  const timer = setInterval(ask, pulseMs);
  signal.addEventListener("abort", () => clearInterval(timer));
  document.addEventListener("visibilitychange", ask, { signal });
}

export function connect(pauseMs = 100): void {
  const socket = new WebSocket(new URL("ws", location.href).href.replace(/^http/, "ws"));
  const life = new AbortController();
  const { signal } = life;
  socket.binaryType = "arraybuffer";
  const lose = async (code?: number): Promise<void> => {
    life.abort();
    socket.close();
    client.closed();
    connection.set("lost");
    if (code === tooBig) client.failPending(new Refusal("frame-too-large", "the request is over limits.frameBytes."));
    if (await isSignedOut()) connection.set("signed-out");
    else setTimeout(() => connect(Math.min(pauseMs * 2, longestPauseMs)), pauseMs);
  };
  const open = (): void => {
    pauseMs = 100;
    void client.opened((bytes) => socket.send(bytes as Uint8Array<ArrayBuffer>));
    connection.set("online");
    watchPulse(signal, lose);
  };
  socket.addEventListener("open", open, { signal });
  socket.addEventListener("message", ({ data }) => client.received(new Uint8Array(data)), { signal });
  socket.addEventListener("close", ({ code }) => lose(code), { signal });
}

/** Runs `start` on each connection, with a signal that aborts when it is lost. Returns a function that stops it. */
export function whileOnline(start: (signal: AbortSignal) => void): () => void {
  let running: AbortController | undefined;
  const follow = (state: ConnectionState): void => {
    running?.abort();
    running = state === "online" ? new AbortController() : undefined;
    if (running) start(running.signal);
  };
  const subscription = connection.subscribe(follow);
  follow(connection.get());
  return () => {
    subscription.unsubscribe();
    running?.abort();
  };
}
