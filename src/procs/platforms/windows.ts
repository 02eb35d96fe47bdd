import { execFile, execFileSync } from "node:child_process";
import { userInfo } from "node:os";
import { promisify } from "node:util";
import type { SeenProcess } from "../../../machines/procs/ownership.ts";
import { isHostProgram, type Platform } from "./port.ts";
import { shellShim } from "./posix.ts";

const options = { encoding: "utf8", windowsHide: true, maxBuffer: 64 * 1024 * 1024, timeout: 30_000 } as const;
const powershell = "powershell.exe";
const running = (script: string): string[] => [
  "-NoProfile",
  "-NonInteractive",
  "-EncodedCommand",
  Buffer.from(script, "utf16le").toString("base64"),
];

const query = (filter: string): string[] =>
  running(`[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
    ConvertTo-Json -Compress -InputObject @(Get-CimInstance Win32_Process ${filter} | Where-Object CreationDate |
      ForEach-Object { @{
        pid = $_.ProcessId; parent = $_.ParentProcessId; name = $_.Name; command = "$($_.CommandLine)"
        startedAt = ([DateTimeOffset]$_.CreationDate).ToUnixTimeMilliseconds()
        cpuMs = ($_.KernelModeTime + $_.UserModeTime) / 10000; memory = $_.WorkingSetSize
      } })`);

function processesOf(json: string): SeenProcess[] {
  const rows = JSON.parse(json) as (Omit<SeenProcess, "start" | "marks" | "isHost" | "isRunnable"> & {
    name: string;
  })[];
  return rows.map(({ name, ...row }) => ({
    ...row,
    start: String(row.startedAt),
    marks: {},
    isRunnable: false,
    isHost: isHostProgram(name),
  }));
}

/** Holds the write end of its child's input, and ends with it. */
const keeper = `require("node:child_process")
  .spawn(process.argv[1], process.argv.slice(2), { stdio: ["pipe", "ignore", "inherit"], windowsHide: true })
  .on("exit", (code) => process.exit(code ?? 1))`;

/** 0x80000001 is ES_CONTINUOUS with ES_SYSTEM_REQUIRED. It holds for as long as the thread lives. */
const awake = `(Add-Type -PassThru -Name Power -MemberDefinition '[DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint flags);')::SetThreadExecutionState([uint32]2147483649)
  [Console]::In.ReadToEnd()`;

export const windows = (): Platform => ({
  gaps: [
    "Windows does not show a process's environment, so what a subagent or check leaves running is not ended.",
    "Windows does not show a process's folder, so the reaper keeps every worktree.",
  ],
  factsOf: (pid) => processesOf(execFileSync(powershell, query(`-Filter 'ProcessId = ${pid}'`), options))[0] ?? null,
  // By the pid alone: this is asked often, and a start time costs a PowerShell.
  isAlive({ pid }) {
    try {
      return process.kill(pid, 0);
    } catch (error) {
      return (error as NodeJS.ErrnoException).code !== "ESRCH";
    }
  },
  list: async () => processesOf((await promisify(execFile)(powershell, query(""), options)).stdout),
  pathsInUse: () => Promise.reject(new Error("Windows does not show which processes work in a folder")),
  stayAwake: () => [powershell, ...running(awake)],
  holdingInput: (argv) => ({ argv: [process.execPath, "-e", keeper, "--", ...argv], stdin: "ignore" }),
  makePrivate(folder) {
    execFileSync("icacls", [folder, "/inheritance:r", "/grant:r", `${userInfo().username}:(OI)(CI)F`], options);
  },
  // pi's shell there is Git Bash.
  shims: (name, argv) => ({
    [name]: shellShim(argv),
    [`${name}.cmd`]: `@${argv.map((word) => `"${word.replaceAll("%", "%%")}"`).join(" ")} %*\r\n`,
  }),
});
