import { linux } from "./platforms/linux.ts";
import { macos } from "./platforms/macos.ts";
import type { Platform } from "./platforms/port.ts";
import { windows } from "./platforms/windows.ts";

export const platform: Platform =
  process.platform === "linux" ? linux() : process.platform === "win32" ? windows() : macos();
