/** The baseline for durable events: HTTP, one XState transition, and one SQLite commit for each tick. */
import { createServer } from "node:http";
import { DatabaseSync } from "node:sqlite";
import { createActor, createMachine } from "xstate";

const machine = createMachine({
  initial: "idle",
  states: { idle: { on: { report: "working" } }, working: { on: { report: "idle" } } },
});
const actors = Array.from({ length: 1000 }, () => createActor(machine).start());
const database = new DatabaseSync(process.argv[2]);
database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
  CREATE TABLE journal (actor INTEGER, event TEXT, state TEXT); CREATE TABLE snapshots (actor INTEGER PRIMARY KEY, json TEXT)`);
const append = database.prepare("INSERT INTO journal VALUES (?, ?, ?)");
const save = database.prepare("INSERT OR REPLACE INTO snapshots VALUES (?, ?)");
const waiting = [];

function commit() {
  database.exec("COMMIT");
  for (const response of waiting.splice(0)) response.end("ok");
}

const server = createServer((request, response) => {
  if (waiting.push(response) === 1) {
    database.exec("BEGIN");
    setImmediate(commit);
  }
  const id = Number(request.url.slice(1));
  actors[id].send({ type: "report" });
  const snapshot = actors[id].getPersistedSnapshot();
  append.run(id, "report", snapshot.value);
  save.run(id, JSON.stringify(snapshot));
});
server.listen(0, "127.0.0.1", () => process.send(server.address().port));
