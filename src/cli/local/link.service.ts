import { userInfo } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { Refusal } from "../../protocol/refusal.ts";
import type { LocalCall } from "../local-command.ts";
import { stoppedExitCode } from "./serve.ts";

type Input = { user?: string; policy?: string; keyFile?: string };

/** systemd expands `%` in every value, and a line break would start another setting. */
function literal(value: string): string {
  if (/\p{Cc}|\\$/u.test(value)) throw new Refusal("usage", `${JSON.stringify(value)} cannot stand in a systemd unit.`);
  return value.replaceAll("%", "%%");
}

const quoted = (value: string): string => JSON.stringify(literal(value));

export default async function service({ input, paths, dist, print }: LocalCall<Input>): Promise<undefined> {
  const { username, uid } = userInfo();
  const { user = uid === 0 ? "straw-boss" : username } = input;
  if (!/^[a-z_][\w.-]*$/i.test(user)) throw new Refusal("usage", `${JSON.stringify(user)} is no user's name.`);
  if (user === "root")
    throw new Refusal("usage", "units that run as root could rewrite the policy. Name another --user.");
  // Another user has neither this one's state folder nor its programs.
  const isOwn = user === username;
  const folders = isOwn ? (process.env.PATH ?? "").split(delimiter).filter(isAbsolute) : [];
  const variables = {
    STRAW_BOSS_POLICY: resolve(input.policy ?? "/etc/straw-boss/policy.json"),
    PATH: [...new Set([dirname(process.execPath), ...folders, "/usr/local/bin", "/usr/bin", "/bin"])].join(":"),
    ...(isOwn && { PI_CODING_AGENT_DIR: paths.agent }),
  };
  const unit = `[Unit]
Description=Straw Boss box
Wants=network-online.target
After=network-online.target

[Service]
User=${user}
WorkingDirectory=~
# The model's key, such as ANTHROPIC_API_KEY=... Only root needs to read this file.
EnvironmentFile=${literal(resolve(input.keyFile ?? "/etc/straw-boss/env"))}
${Object.entries(variables)
  .map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`)
  .join("\n")}
ExecStart=${quoted(process.execPath)} ${quoted(join(dist, "sb.cjs")).replaceAll("$", "$$$$")} serve --supervised
Restart=always
RestartSec=2
# After sb stop it stays stopped, until systemctl start.
SuccessExitStatus=${stoppedExitCode}
RestartPreventExitStatus=${stoppedExitCode}
# The server goes first, and then its agents. The next one brings them back.
KillMode=mixed
# A build that runs out of memory must not take the other units with it.
OOMPolicy=continue
NoNewPrivileges=yes

[Install]
WantedBy=multi-user.target`;
  print({ unit }, unit);
}
