import type koffi from "koffi";

export interface Win32Process {
  pid: number;
  parent: number;
  /** In ticks of 100 ns since 1601. */
  created: bigint;
  cpuMs: number;
  memory: number;
  program: string;
  command: string;
}

export interface Win32Api {
  pids(): number[];
  /** Null for a process that has ended, or that is not the user's to look at. */
  read(pid: number): Win32Process | null;
  /** It holds for as long as the calling thread lives. */
  keepAwake(on: boolean): void;
}

const queryAndWait = 0x1000 | 0x10_0000;
const stillRuns = 0x102;
const [basicInformation, commandLineInformation] = [0, 60];
const [continuous, systemRequired] = [0x8000_0000, 1];
/** Sizes and offsets are those of 64-bit Windows, the only one that Node still has. */
const [basicBytes, parentAt, memoryBytes, workingSetAt, stringHeaderBytes] = [48, 40, 72, 16, 16];

/** Node has no call for another process's start time, and a PowerShell for each would stall the server. */
export function win32Api(): Win32Api {
  const { load } = process.getBuiltinModule("node:module").createRequire(import.meta.url)("koffi") as typeof koffi;
  const [kernel, nt] = [load("kernel32.dll"), load("ntdll.dll")];
  const open = kernel.func("intptr_t OpenProcess(uint32_t, int, uint32_t)");
  const close = kernel.func("int CloseHandle(intptr_t)");
  const wait = kernel.func("uint32_t WaitForSingleObject(intptr_t, uint32_t)");
  const timesOf = kernel.func("int GetProcessTimes(intptr_t, void *, void *, void *, void *)");
  const memoryOf = kernel.func("int K32GetProcessMemoryInfo(intptr_t, void *, uint32_t)");
  const imageOf = kernel.func("int QueryFullProcessImageNameW(intptr_t, uint32_t, void *, void *)");
  const enumerate = kernel.func("int K32EnumProcesses(void *, uint32_t, void *)");
  const executionState = kernel.func("uint32_t SetThreadExecutionState(uint32_t)");
  const query = nt.func("int32_t NtQueryInformationProcess(intptr_t, int, void *, uint32_t, void *)");
  const text = Buffer.alloc(2 ** 16 + stringHeaderBytes);

  function programOf(handle: number): string {
    const length = Uint32Array.of(text.length / 2);
    return imageOf(handle, 0, text, length) ? text.toString("utf16le", 0, (length[0] ?? 0) * 2) : "";
  }

  function commandOf(handle: number): string {
    const failed = query(handle, commandLineInformation, text, text.length, null);
    return failed ? "" : text.toString("utf16le", stringHeaderBytes, stringHeaderBytes + text.readUInt16LE(0));
  }

  function factsOf(pid: number, handle: number): Win32Process | null {
    const times = Array.from({ length: 4 }, () => new BigUint64Array(1));
    const [basic, memory] = [Buffer.alloc(basicBytes), Buffer.alloc(memoryBytes)];
    if (wait(handle, 0) !== stillRuns || !timesOf(handle, ...times)) return null;
    query(handle, basicInformation, basic, basicBytes, null);
    memoryOf(handle, memory, memoryBytes);
    const [created = 0n, , inKernel = 0n, inUser = 0n] = times.map(([ticks]) => ticks);
    return {
      pid,
      parent: basic.readUInt32LE(parentAt),
      created,
      cpuMs: Number((inKernel + inUser) / 10_000n),
      memory: Number(memory.readBigUInt64LE(workingSetAt)),
      program: programOf(handle),
      command: commandOf(handle),
    };
  }

  return {
    pids() {
      const [pids, filled] = [new Uint32Array(2 ** 16), new Uint32Array(1)];
      if (!enumerate(pids, pids.byteLength, filled)) throw new Error("Windows does not list its processes");
      return [...pids.subarray(0, (filled[0] ?? 0) / 4)];
    },
    read(pid) {
      const handle = open(queryAndWait, 0, pid) as number;
      try {
        return handle ? factsOf(pid, handle) : null;
      } finally {
        if (handle) close(handle);
      }
    },
    keepAwake: (on) => void executionState(continuous + (on ? systemRequired : 0)),
  };
}
