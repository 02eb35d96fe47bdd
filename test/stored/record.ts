/**
 * Records the fixture of the present schema version: the state folder of a net that has been used, beside the shapes of
 * its charts, what `sb` showed of it, and its team's relay. Run it once for each new version. A released version's fixture never changes.
 */
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { charts } from "../../machines/charts.ts";
import { copyBesideDatabase } from "../../src/cli/backup-files.ts";
import { netDatabase } from "../../src/store/net-database.ts";
import { Computer } from "../link/computer.ts";
import { LocalRelay } from "../relay/local-relay.ts";
import { bash, call, plan, say } from "../support/model.ts";
import { shapeOf } from "./shapes.ts";
import { shownBy } from "./shown.ts";

async function use(net) {
  const cwd = net.project;
  await net.json("train", "init", "--check", "true", { cwd });
  const lead = await net.pi({ cwd, name: "lead" });
  const task = net.model.script(bash("echo a > a && git add a && git commit -qm A"), say("Done"));
  await lead.run(net.model.script(plan(), call("subagent", { name: "w", agent: "worker", task })));
  await lead.received("w finished");
  for (const words of [["add", "sb/w"], ["depart"], ["wait"]]) await net.json("train", ...words, { cwd });
  await net.json("memory", "add", "Never deploy on Fridays", { cwd });
  await net.json("claim", "lock:release", { cwd });
  await lead.quit();
  const reader = await net.agent("reader", { cwd });
  await net.json("send", "reader", "Still unread");
  await reader.request("session.quit", {});
}

const answered = (mate, question, message) =>
  `${question} ${mate.model.script(call("tower_reply", { to: "desk", message }), call("tower_done"))}`;

/** It leaves one question answered, one with the teammate, and one on this disk. */
async function useTeam(net, mate, relay) {
  await net.create(relay);
  await net.admit(mate);
  await net.ask("link.trust", { device: "mate", level: "forward" });
  await net.ask("link.rotate", { team: "app" });
  await net.question(mate, answered(mate, "Is the cart yours?", "It is"));
  await mate.ask("pause");
  const asked = await net.send(mate, answered(mate, "And the search?", "Sealed long ago"));
  await net.follows((letters) => letters.some(({ id, state }) => id === asked && state === "received"));
  await relay.kill();
  await net.sees(() => net.team.state !== "online");
  await net.send(mate, "Not sent yet");
  return asked;
}

/** The net is stopped, so the answer stays at the relay in its envelope. */
async function leaveAnswer(mate, relay) {
  await relay.start();
  await mate.ask("resume");
  await mate.follows((letters) => letters.some(({ text }) => text === "Sealed long ago"));
  // Nothing tells a sender that the relay has stored its mail. The test of the fixture fails if this was too short.
  await sleep(3000);
  await relay.kill();
}

function dump(file) {
  const database = new DatabaseSync(file, { readOnly: true });
  const schema = database
    .prepare("SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL AND name NOT LIKE 'sqlite_%'")
    .all();
  const rowsOf = ({ name }) => {
    const columns = database
      .prepare(`PRAGMA table_info(${name})`)
      .all()
      .map((column) => `quote("${column.name}")`);
    return database
      .prepare(`SELECT ${columns.join(" || ',' || ")} row FROM ${name}`)
      .all()
      .map(({ row }) => `INSERT INTO ${name} VALUES (${row});`);
  };
  const stamp = ["application_id", "user_version"]
    .map((name) => `PRAGMA ${name} = ${database.prepare(`PRAGMA ${name}`).get()[name]};`)
    .join(" ");
  const [tables, rest] = [true, false].map((is) => schema.filter(({ type }) => (type === "table") === is));
  const create = ({ sql }) => `${sql};`;
  // Triggers come after the rows, which they have counted already.
  return [stamp, ...tables.map(create), ...tables.flatMap(rowsOf), ...rest.map(create)].join("\n");
}

/** What a backup holds beside the database, by path in the state folder. */
function filesOf({ paths, home }) {
  const copy = join(home, "copy");
  copyBesideDatabase(paths, paths.state, copy);
  const files = readdirSync(copy, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const names = files.map(({ parentPath, name }) => relative(copy, join(parentPath, name)));
  // pi's system prompt is long, and none of ours to keep.
  const withoutPrompt = (text) => text.replace(/"role":"system".*/, '"role":"system","content":""}}');
  return Object.fromEntries(names.map((name) => [name, withoutPrompt(readFileSync(join(copy, name), "utf8"))]));
}

const folder = join(import.meta.dirname, `version-${netDatabase.migrations.length}`);
if (existsSync(folder) && !process.argv.includes("--again")) {
  console.error(`${folder} exists. Recording it again would hide a missing migration, so add one first.
Only for a version that was never released: --again records it anew.`);
  process.exit(1);
}
const parts = [new Computer("desk", { config: { towerRuns: { max: 2 } } }), new Computer("mate"), new LocalRelay()];
try {
  const [net, mate, relay] = await Promise.all(parts.map((part) => part.start()));
  await use(net);
  const asked = await useTeam(net, mate, relay);
  const shown = await shownBy(net, net.project);
  await net.sb("stop");
  await leaveAnswer(mate, relay);
  const portable = (text) =>
    text
      .replaceAll(net.home, "@HOME@")
      .replaceAll(relay.origin, "@RELAY@")
      .replaceAll(process.execPath, "node")
      .replaceAll(/[\w./-]*\/node_modules/g, "node_modules");
  const save = (name, text) => writeFileSync(join(folder, name), `${portable(text)}\n`);
  mkdirSync(folder, { recursive: true });
  save("net.sql", dump(net.paths.database));
  save("relay.sql", dump(join(relay.data, "relay.db")));
  save("files.json", JSON.stringify(filesOf(net), null, 1));
  save("shown.json", JSON.stringify({ at: Date.now(), asked, shown }, null, 1));
  save(
    "shapes.json",
    JSON.stringify(Object.fromEntries(charts.map(({ name, machine }) => [name, shapeOf(machine)])), null, 1),
  );
} finally {
  await Promise.all(parts.map((part) => part.close()));
}
process.exit(0);
