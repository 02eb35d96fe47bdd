import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";

export interface Suggestion {
  check?: string;
  setup?: string;
  caches?: string[];
}

const packageManagers = [
  { lock: "pnpm-lock.yaml", program: "pnpm", setup: "pnpm install --frozen-lockfile" },
  { lock: "yarn.lock", program: "yarn", setup: "yarn install --frozen-lockfile" },
  { lock: "bun.lock", program: "bun", setup: "bun install --frozen-lockfile" },
  { lock: "bun.lockb", program: "bun", setup: "bun install --frozen-lockfile" },
  { lock: "package-lock.json", program: "npm", setup: "npm ci" },
];

const byFile: Readonly<Record<string, Suggestion>> = {
  "Cargo.toml": { check: "cargo test", caches: ["target"] },
  "go.mod": { check: "go test ./..." },
  "uv.lock": { check: "uv run pytest", setup: "uv sync --frozen", caches: [".venv"] },
  "pytest.ini": { check: "python3 -m pytest" },
  "pyproject.toml": { check: "python3 -m pytest" },
  gradlew: { check: "./gradlew check", caches: [".gradle"] },
  "pom.xml": { check: "mvn -B verify" },
  "mix.exs": { check: "mix test", setup: "mix deps.get", caches: ["deps"] },
};

function textOf(checkout: string, name: string): string {
  const path = join(checkout, name);
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? new TextDecoder().decode(readFileSync(path)) : "";
}

function forNode(checkout: string): Suggestion {
  const manifest = parse(textOf(checkout, "package.json")) as Record<string, Record<string, unknown>> | undefined;
  if (!manifest) return {};
  const manager = packageManagers.find(({ lock }) => existsSync(join(checkout, lock)));
  const setup = manager?.setup ?? (manifest.dependencies || manifest.devDependencies ? "npm install" : undefined);
  const program = manager?.program ?? "npm";
  const check = ["check", "test"]
    .filter((name) => manifest.scripts?.[name] && !String(manifest.scripts[name]).includes("no test specified"))
    .map((name) => (name === "test" && program !== "bun" ? `${program} test` : `${program} run ${name}`))
    .join(" && ");
  return { ...(check && { check }), ...(setup && { setup, caches: ["node_modules"] }) };
}

/** A check and a set-up, as far as the project's own files tell. */
export function suggestFor(checkout: string): Suggestion {
  const target = ["check", "test"].find((name) =>
    new RegExp(`^${name}\\s*:(?!=)`, "m").test(textOf(checkout, "Makefile")),
  );
  const other = Object.entries(byFile).find(([name]) => existsSync(join(checkout, name)))?.[1];
  return { ...other, ...(target && { check: `make ${target}` }), ...forNode(checkout) };
}
