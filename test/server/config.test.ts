import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { staysOut } from "../../src/protocol/stays-out.ts";
import { readConfig } from "../../src/server/config.ts";

const folder = mkdtempSync(join(tmpdir(), "sb-"));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content) {
  writeFileSync(join(folder, "config.json"), content);
  return readConfig(join(folder, "config.json"));
}

test("comments, trailing commas, a byte order mark and CRLF change nothing", () => {
  const saved =
    '\ufeff\r\n{\r\n  // no gate\r\n  "planFirst": false, /* few */ "limits": { "children": 2, },\r\n}\r\n\r\n';
  expect(read(saved)).toEqual(read('{"planFirst":false,"limits":{"children":2}}'));
  expect(read(saved)).toMatchObject({ planFirst: false, limits: { children: 2, inbox: 1000 } });
  expect(read("// nothing yet\n")).toEqual(readConfig(join(folder, "absent.json")));
});

test.each([
  ['{"planfirst": true}', /unknown key planfirst/],
  ['{"limits": {"inbx": 5}}', /unknown key limits\.inbx/],
  ['{"planFirst": "no"}', /planFirst: .*expected boolean/],
  ['{"ignore": ["code"]}', /ignore\.0: must be an absolute path/],
  ['{\n"planFirst": true\n"ignore": []}', /config\.json, line 3: CommaExpected/],
])("%j is refused by name", (content, message) => {
  expect(() => read(content)).toThrow(message);
});

test("an ignored folder stays out, also while the file has a slip", () => {
  const [config, secret] = [join(folder, "config.json"), JSON.stringify(join(folder, "secret"))];
  for (const content of [`{"planFirst": true\n"ignore": [${secret}]}`, `{"ignore": ${secret}}`]) {
    expect(() => read(content)).toThrow();
    const stays = (name) => staysOut({ config }, { cwd: join(folder, name), oneShot: false });
    expect([stays("secret/app"), stays("open")]).toEqual([true, false]);
  }
});

test("a link whose file is gone does not pass for the defaults", () => {
  const config = join(folder, "link.json");
  symlinkSync(join(folder, "gone.json"), config);
  expect(() => readConfig(config)).toThrow("is a link to a file that does not exist");
  expect(staysOut({ config }, { cwd: folder, oneShot: false })).toBe(true);
});
