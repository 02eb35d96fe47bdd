import { tokenVariable } from "../protocol/environment.ts";
import { SdkMember } from "./sdk-member.ts";
import type { FollowedEvent, Member, MemberOptions } from "./sdk-types.d.ts";

const followedEvents: FollowedEvent[] = ["UserPromptSubmit", "Stop", "StopFailure", "Interrupt", "SessionEnd"];

// The agent's shell inherits this. A token that names nobody keeps `sb` there from ever acting as the boss.
process.env[tokenVariable] ||= "claude-sdk";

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
