import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, expect } from "vitest";
import * as z from "zod";
import { parsePolicy } from "../../src/box/policy-file.ts";
import { replaceHooks } from "../../src/cli/claude/settings-file.ts";
import restore from "../../src/cli/local/backup.restore.ts";
import { parseProject } from "../../src/project/project-file.ts";
import { statePaths } from "../../src/protocol/paths.ts";
import { readJsonc } from "../../src/protocol/read-jsonc.ts";
import { configSchema, readConfig } from "../../src/server/config.ts";
import { readCharges } from "../../src/spend/read-charges.ts";
import { netDatabase } from "../../src/store/net-database.ts";
import { openDatabase } from "../../src/store/open-database.ts";
import { readRoles } from "../../src/subagent/roles.ts";
import { entryWords } from "../../src/transcript/entry-words.ts";
import { readTranscriptPage } from "../../src/transcript/read-page.ts";
import { fuzz, orRefused } from "./fuzz.ts";
import { asSaved, damagedBytes, damagedValue, nearly, textOf } from "./inputs.ts";
import { claudeSettings, config, policy, project, role, sessionLines } from "./samples.ts";

const folder = mkdtempSync(join(tmpdir(), "sb-"));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(name, bytes) {
  mkdirSync(join(folder, name, ".."), { recursive: true });
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

const json = (value) => JSON.stringify(value, null, 2) ?? "";
const damagedJson = (sample) =>
  fc.oneof(
    damagedBytes([json(sample)]),
    damagedValue([sample]).map((value) => Buffer.from(json(value))),
  );
const isUtf8 = (bytes) => Buffer.from(bytes.toString()).equals(bytes);

const readers = {
  "config.json": [config, (bytes) => readConfig(saved("config.json", bytes))],
  "the train's file": [project, (bytes) => parseProject(bytes, "file")],
  "a box's policy": [policy, (bytes) => parsePolicy(bytes, "file")],
};

for (const [name, [sample, read]] of Object.entries(readers)) {
  fuzz(`${name} reads the same however it was saved`, 15, asSaved(json(sample)), (bytes) => {
    expect(read(bytes)).toMatchObject(sample);
  });

  fuzz(`${name}, damaged, is refused or read as it is written`, 150, damagedJson(sample), async (bytes) => {
    const outcome = await orRefused(() => read(bytes));
    if (!outcome) return;
    expect(isUtf8(bytes)).toBe(true);
    // What it was read as is a file that reads the same.
    expect(read(Buffer.from(json(outcome.value)))).toEqual(outcome.value);
  });
}

const settings = nearly(z.toJSONSchema(configSchema, { io: "input", unrepresentable: "any" }));
fuzz("any value of any setting is taken or refused by name", 100, settings, async (value) => {
  const refused = await orRefused(() => readConfig(saved("config.json", json(value))));
  expect(refused === null).toBe(!configSchema.safeParse(JSON.parse(json(value))).success);
});

fuzz("JSON with comments agrees with JSON on all that is JSON", 200, damagedJson(claudeSettings), async (bytes) => {
  const ours = await orRefused(() => readJsonc(bytes, "file"));
  const plain = await orRefused(() => JSON.parse(bytes.toString()), Boolean);
  if (plain && isUtf8(bytes) && !/__proto__|(".*":).*\n.*\1/.test(bytes)) expect(ours).toEqual(plain);
});

const hooks = { Stop: [{ hooks: [{ type: "command", command: "sb hook" }] }] };
const mishaps = ['{"hooks":null}', `{"hooks":{},"hooks":${json(hooks)}}`, "", "// none yet"].map((text) =>
  Buffer.from(text),
);
const anySettings = fc.oneof(asSaved(json(claudeSettings)), damagedJson(claudeSettings), fc.constantFrom(...mishaps));
fuzz("Claude Code's settings get our hooks and keep all else, or stay untouched", 150, anySettings, async (bytes) => {
  const path = saved("settings.json", bytes);
  if (!(await orRefused(() => replaceHooks(path, hooks)))) return void expect(readFileSync(path)).toEqual(bytes);
  const [before, after] = [readJsonc(bytes, path), readJsonc(readFileSync(path), path)];
  const own = before.hooks?.Stop ?? [];
  expect(after).toEqual({ ...before, hooks: { ...before.hooks, Stop: [...own, ...hooks.Stop] } });
  expect(replaceHooks(path, hooks)).toBe(false);
});

const roleIn = async (bytes) => [...(await readRoles([join(saved("roles/tester.md", bytes), "..")])).values()];

fuzz("a role file reads the same however it was saved", 15, asSaved(role), async (bytes) => {
  const prompt = "Test the change.\n\nReport what fails.";
  expect(await roleIn(bytes)).toEqual([
    {
      name: "tester",
      description: "Runs the tests",
      model: "scripted/m1",
      thinking: null,
      tools: ["read", "bash"],
      prompt,
    },
  ]);
});

const yaml = textOf(
  "\n",
  "  ",
  "name",
  "tools",
  ": ",
  "- ",
  "[",
  "]",
  "{",
  "&a ",
  "*a",
  "<<",
  "!!set ",
  "|",
  "? ",
  "'",
);
const roles = fc.oneof(
  damagedBytes([role]),
  yaml.map((head) => `---\n${head}\n---\nWork.`),
);
fuzz("a damaged role file gives a role, or a problem that names it", 150, roles, async (bytes) => {
  const [entry] = await roleIn(bytes);
  if ("problem" in entry) expect(entry.problem).toMatch(/tester\.md cannot be used: \S/);
  else expect(entry).toMatchObject({ name: expect.stringMatching(/./s), prompt: expect.any(String) });
});

const lines = sessionLines.map((line) => JSON.stringify(line));
const damagedLine = fc.oneof(
  damagedBytes(lines),
  damagedValue(sessionLines).map((line) => Buffer.from(JSON.stringify(line) ?? "")),
);
fuzz("a damaged line of a transcript hides no other, and books no nonsense", 150, damagedLine, async (bytes) => {
  const said = (text) =>
    Buffer.from(`\n${JSON.stringify({ type: "message", message: { role: "user", content: text } })}\n`);
  const path = saved("session.jsonl", Buffer.concat([said("first"), bytes, said("last")]));
  const words = (await readTranscriptPage(path, 100)).entries.map(entryWords);
  expect([words[0], words.at(-1)]).toEqual(["> first", "> last"]);
  const { charges, cursor } = await readCharges(path, { offset: 0, forkedAt: 0 });
  expect(cursor.offset).toBe(readFileSync(path).length);
  for (const { at, cost, tokens } of charges) expect([at, cost, tokens].every(Number.isFinite)).toBe(true);
});

function backedUp() {
  const database = openDatabase(join(folder, "net.db"), netDatabase);
  database.exec("INSERT INTO documents (collection, key, scope, json) VALUES ('secret', 'tokens', '', '\"00\"')");
  database.prepare("VACUUM INTO ?").run(join(folder, "copy.db"));
  database.close();
  return readFileSync(join(folder, "copy.db"));
}

const backups = fc.oneof(damagedBytes([backedUp()]), fc.constantFrom(Buffer.alloc(0), Buffer.from("not a database")));
fuzz(
  "a damaged backup is refused with nothing changed, or is one that a server opens or refuses by name",
  25,
  backups,
  async (bytes) => {
    const paths = statePaths({ PI_CODING_AGENT_DIR: join(folder, "pi") });
    rmSync(paths.state, { recursive: true, force: true });
    for (const name of ["stopped", "net.db"]) saved(`pi/straw-boss/${name}`, "present");
    const input = { folder: join(saved("backup/net.db", bytes), "..") };
    if (await orRefused(() => restore({ input, paths, print() {} }))) {
      expect(bytes.length).toBeGreaterThan(0);
      (await orRefused(() => openDatabase(paths.database, netDatabase)))?.value.close();
    } else
      expect([readdirSync(paths.state), readFileSync(paths.database, "utf8")]).toEqual([
        ["net.db", "stopped"],
        "present",
      ]);
  },
);
