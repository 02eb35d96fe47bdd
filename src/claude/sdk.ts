import { tokenVariable } from "../protocol/environment.ts";
import { type MemberOptions, SdkMember } from "./sdk-member.ts";

export interface Member {
  canUseTool: SdkMember["canUseTool"];
  prompts: SdkMember["prompts"];
  /** For `options.hooks`. With them the net knows when it works, finishes or fails, and where its transcript is. */
  hooks: Record<string, { hooks: SdkMember["hook"][] }[]>;
  close(): void;
}

const followedEvents = ["UserPromptSubmit", "Stop", "StopFailure", "Interrupt", "SessionEnd"];

// The agent's shell inherits this. A token that names nobody keeps `sb` there from ever acting as the boss.
process.env[tokenVariable] ||= "claude-sdk";

/** A member of its own, for each further `query()` of a program, or to give one a name. */
export function joinNet(options: MemberOptions = {}): Member {
  const member = new SdkMember(options);
  const hook = member.hook.bind(member);
  return {
    canUseTool: member.canUseTool.bind(member),
    prompts: member.prompts.bind(member),
    hooks: Object.fromEntries(followedEvents.map((event) => [event, [{ hooks: [hook] }]])),
    close: () => member.close(),
  };
}

/** `query({ prompt: prompts("Fix the build"), options: { canUseTool, hooks } })` */
export const { canUseTool, prompts, hooks, close } = joinNet();
