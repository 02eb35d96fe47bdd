/**
 * Records the fixture of the present schema version: the state folder of a net that has been used, beside the shapes of
 * its charts and what `sb` showed of it. Run it once for each new version. A released version's fixture never changes.
 */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { charts } from "../../machines/charts.ts";
import { copyBesideDatabase } from "../../src/cli/backup-files.ts";
import { netDatabase } from "../../src/store/net-database.ts";
import { bash, call, plan, say } from "../support/model.ts";
import { TestNet } from "../support/test-net.ts";
import { shapeOf } from "./shapes.ts";
import { shownBy } from "./shown.ts";

async function use(net) {
  const cwd = net.repo();
  await net.json("train", "init", "--check", "true", { cwd });
  const lead = await net.pi({ cwd, name: "lead" });
  const task = net.model.script(bash("echo a > a && git add a && git commit -qm A"), say("Done"));
  await lead.run(net.model.script(plan(), call("subagent", { name: "w", agent: "worker", task })));
  await lead.received("w finished");
  for (const words of [["add", "sb/w"], ["depart"], ["wait"]]) await net.json("train", ...words, { cwd });
  await net.json("memory", "add", "Never deploy on Fridays", { cwd });
  await net.json("claim", "lock:release", { cwd });
  await net.json("link", "on", "--name", "desk");
  await lead.quit();
  const reader = await net.agent("reader", { cwd });
  await net.json("send", "reader", "Still unread");
  await reader.request("session.quit", {});
}

function dump(file) {
  const database = new DatabaseSync(file, { readOnly: true });
  const schema = database.prepare("SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL").all();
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
  const stamp = `PRAGMA application_id = ${netDatabase.applicationId}; PRAGMA user_version = ${netDatabase.migrations.length};`;
  return [
    stamp,
    ...schema.map(({ sql }) => `${sql};`),
    ...schema.filter(({ type }) => type === "table").flatMap(rowsOf),
  ].join("\n");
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
const net = new TestNet({ config: { towerRuns: { max: 2 } } });
try {
  await net.start();
  await use(net);
  const shown = await shownBy(net, join(net.home, "app"));
  await net.sb("stop");
  const portable = (text) =>
    text
      .replaceAll(net.home, "@HOME@")
      .replaceAll(process.execPath, "node")
      .replaceAll(/[\w./-]*\/node_modules/g, "node_modules");
  const save = (name, text) => writeFileSync(join(folder, name), `${portable(text)}\n`);
  mkdirSync(folder, { recursive: true });
  save("net.sql", dump(net.paths.database));
  save("files.json", JSON.stringify(filesOf(net), null, 1));
  save("shown.json", JSON.stringify({ at: Date.now(), shown }, null, 1));
  save(
    "shapes.json",
    JSON.stringify(Object.fromEntries(charts.map(({ name, machine }) => [name, shapeOf(machine)])), null, 1),
  );
} finally {
  await net.close();
}
process.exit(0);
