import type { ItemKind, Outcome, Request } from "../queue/item.ts";
import type { AutoRule } from "../queue/machine.ts";

export type ToolInput = Record<string, unknown>;

interface ClaudeQuestion {
  question: string;
  options: { label: string; description?: string | undefined }[];
  multiSelect?: boolean | undefined;
}

/** A tool call that Claude Code wants the user's word on. */
export interface ToolCall {
  tool: string;
  input: ToolInput;
  /** Those of `AskUserQuestion`, where they have the documented shape. */
  questions: ClaudeQuestion[] | null;
}

/** The same in a `PermissionRequest` hook and for the Agent SDK's `canUseTool`. */
export type Decision = { behavior: "allow"; updatedInput: ToolInput } | { behavior: "deny"; message: string };

export const planTool = "ExitPlanMode";
export const questionTool = "AskUserQuestion";

const shown = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

/** Every field is shown, since any of them can change what the call does. */
function callText({ tool, input }: ToolCall): string {
  const lead = ["command", "file_path", "url"].find((name) => typeof input[name] === "string");
  const fields = Object.entries(input)
    .filter(([name]) => name !== lead)
    .map(([name, value]) => `${name}:${shown(value).includes("\n") ? "\n" : " "}${shown(value)}`);
  return [`${tool}${lead ? `: ${input[lead]}` : ""}`, ...fields].join("\n");
}

export function requestOfCall(call: ToolCall): Request & { kind: ItemKind; inAuto: AutoRule } {
  const { tool, input, questions } = call;
  if (questions) {
    return {
      kind: "question",
      text: questions.map(({ question }) => question).join("\n"),
      questions: questions.map(({ question, options, multiSelect = false }) => ({
        text: questions.length > 1 ? question : "",
        options: options.map(({ label }) => label),
        hints: options.map(({ description }) => description ?? ""),
        multiple: multiSelect,
      })),
      command: null,
      takes: ["pick", "reply", "deny"],
      inAuto: "release",
    };
  }
  const { plan, planFilePath: _, ...rest } = input;
  if (tool === planTool) {
    const more = Object.keys(rest).length > 0 ? `\n\n${callText({ ...call, input: rest })}` : "";
    const text = typeof plan === "string" ? plan.trim() + more : callText(call);
    return { kind: "plan", text, questions: [], command: null, takes: ["allow", "deny"], inAuto: "refuse" };
  }
  const command = typeof input.command === "string" ? input.command : null;
  return {
    kind: "permission",
    text: callText(call),
    questions: [],
    command,
    takes: command === null ? ["allow", "deny"] : ["allow", "edit", "deny"],
    inAuto: "refuse",
  };
}

/** The input is always echoed: a plan is not approved by a bare allow. */
export function decisionOf({ input, questions }: ToolCall, outcome: Outcome): Decision {
  const allow = (changes: ToolInput): Decision => ({ behavior: "allow", updatedInput: { ...input, ...changes } });
  const answering = (answerTo: (index: number) => string): Decision =>
    allow({ answers: Object.fromEntries((questions ?? []).map(({ question }, index) => [question, answerTo(index)])) });
  switch (outcome.verdict) {
    case "allow":
      return allow({});
    case "edit":
      return allow({ command: outcome.command });
    case "deny":
      return { behavior: "deny", message: outcome.reason || "The user denied this." };
    case "pick":
      return answering((index) => outcome.picks[index]?.join(", ") ?? "");
    case "reply":
      return answering(() => outcome.text);
  }
}
