import { existsSync } from "node:fs";
import { shellQuote } from "./shell-quote.ts";

/** This process's Node. An upgrade can delete that while it runs, and then the one on the PATH stands in. */
export const nodeProgram = (): string => (existsSync(process.execPath) ? process.execPath : "node");

/** The same choice, made by a POSIX shell each time that it runs this line. `variables` are assignments. */
export const nodeLine = ([node = "node", ...args]: readonly string[], variables = ""): string =>
  `sb_node=${shellQuote(node)}; [ -x "$sb_node" ] || sb_node=node; ${variables}exec "$sb_node" ${args.map(shellQuote).join(" ")}`;
