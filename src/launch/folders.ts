import { readFile, realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import type { Folders } from "../../actors/hosts/ports.ts";
import type { Collection } from "../../actors/runtime/ports.ts";
import type { FolderTrust } from "../../machines/hosts/opening.ts";
import { locateRepository } from "../git/locate-repository.ts";
import { readJsonc } from "../protocol/read-jsonc.ts";
import { trustedResources } from "../protocol/trusted-resources.ts";
import { checkFolder } from "./check-folder.ts";

const exists = (path: string): Promise<boolean> =>
  stat(path).then(
    () => true,
    () => false,
  );

function* upFrom(folder: string): Generator<string> {
  yield folder;
  if (dirname(folder) !== folder) yield* upFrom(dirname(folder));
}

/** As pi decides it: the folder's own `.pi`, or skills there or above, other than the user's own. */
async function needsTrust(folder: string): Promise<boolean> {
  const home = await realpath(homedir()).catch(() => "");
  const skills = [...upFrom(folder)].filter((above) => above !== home).map((above) => join(above, ".agents", "skills"));
  const paths = [...trustedResources.map((name) => join(folder, ".pi", name)), ...skills];
  return (await Promise.all(paths.map(exists))).includes(true);
}

/** Works out what pi would make of a folder, since it asks about trust before any extension can join. */
export class PiFolders implements Folders {
  readonly #agentFolder: string;
  /** Folders that the boss has trusted here. pi's own records go first, and are never written. */
  readonly #trusted: Collection<true>;

  constructor(agentFolder: string, trusted: Collection<true>) {
    this.#agentFolder = agentFolder;
    this.#trusted = trusted;
  }

  async check(given: string): Promise<FolderTrust> {
    await checkFolder(given);
    const folder = await realpath(given);
    if (!(await needsTrust(folder))) return "settled";
    const [saved, settings, repository] = await Promise.all([
      this.#read("trust.json"),
      this.#read("settings.json"),
      locateRepository(folder),
    ]);
    const savedFor = (path: string): unknown =>
      [...upFrom(path)].map((above) => saved[above]).find((answer) => typeof answer === "boolean");
    if (savedFor(folder) !== undefined) return "settled";
    const inCheckout = repository ? join(repository.main, relative(repository.checkout, folder)) : folder;
    const inherited = savedFor(inCheckout) ?? this.#trusted.get(given) ?? this.#trusted.get(inCheckout);
    if (inherited !== undefined) return inherited ? "trusted" : "untrusted";
    return settings.defaultProjectTrust === "always" || settings.defaultProjectTrust === "never"
      ? "settled"
      : "unasked";
  }

  rememberTrust(folder: string): void {
    this.#trusted.put(folder, true);
  }

  async #read(name: string): Promise<Record<string, unknown>> {
    const path = join(this.#agentFolder, name);
    return (await exists(path)) ? { ...(readJsonc(await readFile(path), path) as object) } : {};
  }
}
