import { createAtom, useSelector } from "@xstate/store-preact";
import { Refusal } from "../../machines/refusal.ts";
import { Client } from "../../src/protocol/client.ts";

export type ConnectionState = "connecting" | "online" | "lost" | "signed-out";

const longestPauseMs = 3000;
/** The WebSocket close code for a frame over the limit. */
const tooBig = 1009;

export const client = new Client();
export const connection = createAtom<ConnectionState>("connecting");
export const useOnline = (): boolean => useSelector(connection, (state) => state === "online");

/** A browser does not say why a WebSocket was refused, but it does for a file. */
const isSignedOut = (): Promise<boolean> =>
  fetch("index.html", { method: "HEAD" }).then(
    ({ status }) => status === 403,
    () => false,
  );

export function connect(pauseMs = 100): void {
  const socket = new WebSocket(new URL("ws", location.href).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    pauseMs = 100;
    void client.opened((bytes) => socket.send(bytes as Uint8Array<ArrayBuffer>));
    connection.set("online");
  };
  socket.onmessage = ({ data }) => client.received(new Uint8Array(data));
  socket.onclose = async ({ code }) => {
    client.closed();
    connection.set("lost");
    if (code === tooBig) client.failPending(new Refusal("frame-too-large", "the request is over limits.frameBytes."));
    if (await isSignedOut()) connection.set("signed-out");
    else setTimeout(() => connect(Math.min(pauseMs * 2, longestPauseMs)), pauseMs);
  };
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
