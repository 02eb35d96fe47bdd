import { realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { Paths } from "../protocol/paths.ts";

/** Anywhere, as a folder or a file. */
const credentialNames = [
  /^\.(ssh|aws|gnupg|azure|kube|password-store)$/,
  /^\.env/,
  /\.(env|pem|key|p12|pfx|jks|keystore|kdbx|ppk|tfstate|tfvars)(\.(bak|backup|old|orig))?~?$/,
  /^id_(rsa|dsa|ecdsa|ed25519)/,
  /^[._](netrc|npmrc|pypirc|pgpass|git-credentials|htpasswd|vault-token|my\.cnf|s3cfg|boto)$/,
  /^\.?(credentials|secrets?)\.(json|ya?ml|toml)$/,
  /^\.\w*_history$/,
];

/** A remote's address can hold a token. */
const gitConfig = /[/\\]\.git[/\\](.*[/\\])?config$/;

const inHome = [
  ...[".ssh", ".aws", ".gnupg", ".azure", ".kube", ".password-store", ".netrc", ".npmrc", ".git-credentials"],
  ...[".docker", ".claude", ".claude.json", ".codex", ".gemini", ".pi/agent", ".config", ".mozilla", ".terraform.d"],
  ...[".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile", ".gitconfig"],
  ...[".local/share/keyrings", ".gem/credentials", ".m2/settings.xml", ".gradle/gradle.properties"],
  ...[".cache/huggingface/token", "Library/Keychains", "Library/Application Support", "Library/Cookies"],
  ...["AppData/Roaming", "AppData/Local/Google", "AppData/Local/Microsoft"],
];

/** `/proc` holds every process's environment. */
const inSystem = ["/proc", "/sys", "/dev", "/run/secrets", "/etc/shadow", "/etc/ssh", "/etc/ssl/private"];

/** Case is ignored, as macOS ignores it. */
const keyOf = (path: string): string => join(path, sep).toLowerCase();
const holds = (folder: string, path: string): boolean => keyOf(path).startsWith(keyOf(folder));

export function isCredentialName(path: string): boolean {
  const lower = path.toLowerCase();
  return gitConfig.test(lower) || lower.split(sep).some((name) => credentialNames.some((rule) => rule.test(name)));
}

export const realPathOf = (path: string): Promise<string | null> => realpath(path).catch(() => null);

/** Tells where one run may not look. */
export class CredentialPaths {
  readonly #cwd: string;
  readonly #home: string;
  readonly #places: string[];
  /** Inside such a place, and yet the user's work: the workspace itself, and the worktrees that we make. */
  readonly #exempt: string[];

  private constructor(cwd: string, home: string, places: string[], exempt: string[]) {
    this.#cwd = cwd;
    this.#home = home;
    this.#places = places.map(keyOf);
    this.#exempt = exempt.map(keyOf);
  }

  /** A place may itself be a link, into a folder of dotfiles say, so it counts under both names. */
  static async of(cwd: string, paths: Paths, home = homedir()): Promise<CredentialPaths> {
    const withReal = async (list: string[]): Promise<string[]> =>
      [...list, ...(await Promise.all(list.map(realPathOf)))].filter((path) => path !== null);
    const homes = [...new Set([home, homedir()])];
    const places = [...homes.flatMap((folder) => inHome.map((name) => join(folder, name))), paths.agent, ...inSystem];
    const inConfig = homes.some((folder) => holds(join(folder, ".config"), resolve(cwd, "..")));
    const exempt = [join(paths.state, "worktrees"), ...(inConfig && !holds(cwd, paths.agent) ? [cwd] : [])];
    return new CredentialPaths(cwd, home, await withReal(places), await withReal(exempt));
  }

  /** As pi's file tools read a path: `~`, a file URL, and `..` before any link is followed. */
  absolute(path: string): string {
    if (path.startsWith("file://")) return resolve(fileURLToPath(path));
    return resolve(
      this.#cwd,
      path.replace(sep === "/" ? /^~(?=$|\/)/ : /^~(?=$|[/\\])/, () => this.#home),
    );
  }

  /** By name alone. Ask for the path as written, and for the real one. */
  covers(path: string): boolean {
    if (isCredentialName(path)) return true;
    const key = keyOf(path);
    return (
      this.#places.some((place) => key.startsWith(place)) && !this.#exempt.some((folder) => key.startsWith(folder))
    );
  }

  /** Whether a search from this folder would walk into one of the known places. */
  liesBelow(folder: string): boolean {
    return this.#places.some((place) => holds(folder, place));
  }
}
