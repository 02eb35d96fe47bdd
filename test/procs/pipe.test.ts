import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { Client } from "../../src/protocol/client.ts";
import { dial } from "../../src/protocol/dial.ts";
import { pipeNoteName, readPipeNote } from "../../src/protocol/pipe-note.ts";
import { isListening } from "../../src/protocol/start-server.ts";
import { listenOnSocket } from "../../src/server/socket-listener.ts";

/** Outside Windows, Unix sockets stand in for the pipes. All else is the code that runs there. */
function pipeNet() {
  const folder = mkdtempSync(join(process.platform === "darwin" ? "/tmp" : tmpdir(), "sb-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const path = join(folder, pipeNoteName);
  const hellos = [];
  const services = { frameBytes: 1e6, receive: async (hello) => void hellos.push(hello) };
  const serve = () => listenOnSocket(path, services, process.platform === "win32" ? undefined : `${folder}/`);
  async function greet(at = path) {
    const line = await dial(at, new Client(), () => ({ env: { KEY: "the secret" } }));
    await line.welcome;
    line.close();
  }
  return { folder, path, hellos, serve, greet };
}

test("a pipe's server proves itself, so whoever takes over its name gets no environment and blocks no start", async () => {
  const { path, hellos, serve, greet } = pipeNet();
  await expect(greet()).rejects.toMatchObject({ code: "no-server" });
  const first = await serve();
  const dead = readPipeNote(path);
  await greet();
  expect([hellos.length, await isListening(path)]).toEqual([1, true]);
  await once(first.close(), "close");

  // It answers as a server would, with all that the client has sent.
  let heard = "";
  const squatter = createServer((socket) =>
    socket
      .on("error", () => {})
      .on("data", (bytes) => {
        heard += bytes;
        socket.write(`HTTP/1.1 101 Switching Protocols\r\n${bytes}`);
      }),
  );
  await once(squatter.listen(dead.pipe), "listening");
  onTestFinished(() => void squatter.close());
  await expect(greet()).rejects.toMatchObject({ code: "no-server" });
  const request = heard;
  expect(await isListening(path)).toBe(false);
  expect(heard).toMatch(/^(GET [^\0]*?\r\n\r\n){2}$/);
  expect(heard).not.toMatch(new RegExp(`the secret|${dead.key}`));

  const second = await serve();
  onTestFinished(() => void second.close());
  const { pipe, key } = readPipeNote(path);
  expect([pipe === dead.pipe, key === dead.key]).toEqual([false, false]);
  await greet();
  expect(hellos).toHaveLength(2);
  for (const unproven of [request, request.replace(/sb-proof.*\r\n/, "")]) {
    const socket = connect(pipe);
    socket.write(unproven);
    expect(await text(socket)).toContain("401");
  }
});

test("a copy of a pipe's note does not lead to the original's server", async () => {
  const { folder, path, serve, greet } = pipeNet();
  const server = await serve();
  onTestFinished(() => void server.close());
  mkdirSync(join(folder, "copy"));
  copyFileSync(path, join(folder, "copy", pipeNoteName));

  await expect(greet(join(folder, "copy", pipeNoteName))).rejects.toMatchObject({ code: "no-server" });
});
