import { existsSync, globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { makeManifest } from "../../src/build/make-manifest.ts";
import { referencePages } from "../../src/build/reference.ts";
import { root } from "../support/pi.ts";

const pages = globSync(["*.md", "docs/**/*.md"], { cwd: root }).map((page) => [
  page,
  readFileSync(join(root, page), "utf8"),
]);

test.each(Object.entries(referencePages()))("docs/reference/%s is what npm run docs writes", (name, text) => {
  expect(readFileSync(join(root, "docs/reference", name), "utf8")).toBe(text);
});

test("every link in the manual leads to a file", () => {
  const broken = pages.flatMap(([page, text]) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]+)/g)]
      .filter(([, target]) => !existsSync(join(root, dirname(page), target)))
      .map(([, target]) => `${page}: ${target}`),
  );
  expect(broken).toEqual([]);
});

test("every sb command in the manual exists, with its flags", () => {
  const doors = makeManifest().commands.flatMap(({ cli }) => cli ?? []);
  const isReal = (line) => {
    const fitting = doors.filter(({ words }) => `${line} `.startsWith(`${words} `) || words.startsWith(`${line} `));
    const known = ["json", "help", ...fitting.flatMap(({ fields }) => fields.map(({ name }) => name.toLowerCase()))];
    const flags = [...line.split(/ -- |"/)[0].matchAll(/ --([a-z-]+)/g)].map(([, flag]) => flag.replaceAll("-", ""));
    return fitting.length > 0 && flags.every((flag) => known.includes(flag));
  };
  const wrong = pages.flatMap(([page, text]) =>
    [...text.matchAll(/(?:^|`)sb ([a-z][^`#&|\n]*)/gm)]
      .filter(([, line]) => !isReal(line.trim()))
      .map(([, line]) => `${page}: sb ${line}`),
  );
  expect(wrong).toEqual([]);
});
