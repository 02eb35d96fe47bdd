import { anyone, type CommandTable, returns } from "../command.ts";
import { noInput } from "../fields.ts";

export interface Finding {
  check: string;
  level: "ok" | "warning" | "problem";
  text: string;
  /** Null where all is well. */
  fix: string | null;
}

export const doctorCommands = {
  doctor: {
    help: "Check Node, pi, git, the host, the models, the state folder and the config, and say how to fix each",
    input: noInput,
    callers: anyone,
    output: returns<Finding[]>(),
    cli: { words: "doctor", local: "only" },
  },
} satisfies CommandTable;
