declare module "../agent.ts" {
  interface Pushes {
    /** Why the agent must start no model request; null once it may. `tools` holds its tool calls as well. */
    hold: Hold | null;
    /** For its shell: its worktree's ports. */
    variables: Record<string, string>;
    /** Shell commands that take a slot. */
    heavy: string[];
    /** Asks for an `agent.pulse`. */
    probe: null;
  }
}

export interface Hold {
  reason: string;
  tools: boolean;
}
