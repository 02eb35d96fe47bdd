import { homedir } from "node:os";
import { join } from "node:path";

export const claudeFolder = (): string => process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude");
