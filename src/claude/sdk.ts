import { outsiderToken, tokenVariable } from "../protocol/environment.ts";
import { heldTools, holdSeconds } from "../protocol/fleet-names.ts";
import { SdkMember } from "./sdk-member.ts";
import type { FollowedEvent, Member, MemberOptions } from "./sdk-types.d.ts";

const followedEvents: FollowedEvent[] = [
  "UserPromptSubmit",
  "PreToolUse",
  "PostToolUse",
  "PostToolUseFailure",
  "PostToolBatch",
  "SubagentStop",
  "Stop",
  "StopFailure",
  "Interrupt",
  "SessionEnd",
];

// The agent's shell inherits this.
process.env[tokenVariable] ||= outsiderToken;

export function joinNet(options: MemberOptions = {}): Member {
  const member = new SdkMember(options);
  const hook = member.hook.bind(member);
  return {
    canUseTool: member.canUseTool.bind(member),
    prompts: member.prompts.bind(member),
    hooks: Object.fromEntries(
      followedEvents.map((event) => [
        event,
        [{ ...(event === "PreToolUse" && { matcher: heldTools }), hooks: [hook], timeout: holdSeconds }],
      ]),
    ),
    close: () => member.close(),
  };
}

/** `query({ prompt: prompts("Fix the build"), options: { canUseTool, hooks } })` */
export const { canUseTool, prompts, hooks, close } = joinNet();
