import { examine } from "../../doctor/examine.ts";
import type { LocalCall } from "../local-command.ts";

export default async function doctor({ paths, dist, print, withServer }: LocalCall): Promise<number> {
  const findings = await examine({
    paths,
    dist,
    status: () => withServer(({ client }) => client.request("status", {})),
  });
  const lines = findings.flatMap(({ check, level, text, fix }) => [
    `${level.padEnd(9)}${check.padEnd(8)}${text}`,
    ...(fix ? [`${"".padEnd(9)}${"fix".padEnd(8)}${fix}`] : []),
  ]);
  print(findings, lines.join("\n"));
  return findings.some(({ level }) => level === "problem") ? 1 : 0;
}
