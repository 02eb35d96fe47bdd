import { folderOf } from "../hosts/workspace.ts";
import { oneLine } from "../one-line.ts";
import { covers, shortForm } from "./resource.ts";

const secret = "[secret]";

/** Each pattern's first group is kept, and the rest of its match goes. */
const secrets: readonly RegExp[] = [
  /()-----BEGIN [A-Z ]*PRIVATE KEY.*/g,
  /(\b[a-z][a-z0-9+.-]{0,20}:\/\/)[^\s/@]+(?=@)/gi,
  /(\b(?:bearer|basic) )(?=\S*[\d=_])[\w.~+/=-]{8,}/gi,
  /((?:secret|token|passw(?:or)?d|passphrase|pwd|credentials?|(?:api|access|private|_)[_ -]?key)["']? ?[=:] ?)(?:"[^"]*"|'[^']*'|[^\s&]+)/gi,
  /((?:SECRET|TOKEN|PASS|_KEY)[A-Z\d_]{0,40}=)(?:"[^"]*"|'[^']*'|[^\s&]+)/g,
  /(--(?:password|token|secret|api-key) )\S+/gi,
  /()\b(?:[spr]k[-_](?=[\w-]*\d)|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|AIza)[\w-]{12,}/g,
  /()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/g,
  /()\beyJ[\w-]{8,}\.[\w.-]{8,}/g,
  // A long run that mixes cases and digits is a key, whoever issued it. Commit ids have one case, and stay.
  /()(?<![\w+])(?=[\w+]*[a-z])(?=[\w+]*[A-Z])(?=[\w+]*\d)[\w+]{32,}=*/g,
];

export const withoutSecrets = (line: string): string =>
  secrets.reduce((rest, pattern) => rest.replaceAll(pattern, `$1${secret}`), line);

const rooted = String.raw`(?:file:\/\/|~[\w.-]*(?=\/)|\$HOME|\.\.|\.(?=\/\S*\.\.))?\/(?!\/)|[A-Za-z]:[\\/]|\\\\`;
const paths = new RegExp(
  String.raw`(?<=(["'\x60]))(?:${rooted})[^"'\x60]+(?=\1)|(?<![\w./~\\-])(?:${rooted})[^\s"'\x60,;)\]>]*[^\s"'\x60,;)\]>.:]`,
  "g",
);

/** Routes (`/api/users`) and slash commands look like paths, and are what a line is often about. */
const systemFolder =
  /^\/(home|Users|root|tmp|var|etc|opt|usr|srv|mnt|media|private|Volumes|run|proc|dev|data|work\w*|nix|Library)\//;

function placeOf(path: string, folder: string): string {
  const climbs = path.split(/[/\\]/).includes("..");
  if (!climbs && covers(folder, path)) return shortForm(path, folder);
  const sharesRoot = path.split("/")[1] === folder.split("/")[1];
  const isFile = path.lastIndexOf("/") > 0 && /\.\w+$/.test(path);
  return path.startsWith("/") && !climbs && !sharesRoot && !isFile && !systemFolder.test(path) ? path : "[path]";
}

/** One line that is safe to show outside this computer: no secret, and no path outside the workspace. */
export function scrub(text: string, workspace: string, length = 160): string {
  const folder = folderOf(workspace);
  // Cut only afterwards: half a secret would match no pattern.
  const line = oneLine(text, 1000).replaceAll(` ${folder}/`, " ./");
  const placed = line.replaceAll(paths, (path) => placeOf(path, folder));
  return oneLine(withoutSecrets(placed).replaceAll(/(?<![\w.])\.\/(?=\w)/g, ""), length);
}
