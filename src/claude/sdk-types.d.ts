/** What `straw-boss/claude-sdk` exports. It imports nothing, so that the build can ship it as it is. */

export type PermissionResult =
  { behavior: "allow"; updatedInput: Record<string, unknown> } | { behavior: "deny"; message: string };

export interface UserMessage {
  type: "user";
  message: { role: "user"; content: string };
  parent_tool_use_id: null;
}

export type FollowedEvent =
  | "UserPromptSubmit"
  | "PreToolUse"
  | "PostToolUse"
  | "PostToolUseFailure"
  | "PostToolBatch"
  | "SubagentStop"
  | "Stop"
  | "StopFailure"
  | "Interrupt"
  | "SessionEnd";

export interface MemberOptions {
  /** Its name in the net; by default its folder's. */
  name?: string;
  cwd?: string;
}

export interface Member {
  /** Asks the boss. Without a server to ask, the call is denied. */
  canUseTool(
    tool: string,
    input: Record<string, unknown>,
    options?: { signal?: AbortSignal; agentID?: string },
  ): Promise<PermissionResult>;
  /** The first prompt, then each message that wakes the member. */
  prompts(first?: string): AsyncGenerator<UserMessage, void>;
  /** For `options.hooks`. With them the net knows when it works, finishes or fails, and can cost and hold it. */
  hooks: Partial<
    Record<FollowedEvent, { matcher?: string; timeout: number; hooks: ((input: object) => Promise<object>)[] }[]>
  >;
  /** Ends its prompts, and with them its `query()`. */
  close(): void;
}

/** A member of its own, for each further `query()` of a program, or to give one a name. */
export function joinNet(options?: MemberOptions): Member;

export const canUseTool: Member["canUseTool"];
export const prompts: Member["prompts"];
export const hooks: Member["hooks"];
export const close: Member["close"];
