/** An agent's own token, exported to its shell. */
export const tokenVariable = "STRAW_BOSS_TOKEN";
/** A token that names nobody. It keeps `sb` in the shell of an agent that is not in the net from acting as the boss. */
export const outsiderToken = "not-joined";
/** Tells a pi that the net started which actor and run it is. */
export const launchVariable = "STRAW_BOSS_LAUNCH";

const identityAndHost = [
  /^STRAW_BOSS(_TOKEN|_LAUNCH|_TAB|_SLOT|_PORT|_PORTS)?$/,
  /^(HERDR_.*|TMUX|TMUX_PANE)$/,
  /^PI_(SESSION_ID|SESSION_FILE|PROVIDER|MODEL|REASONING_LEVEL|CODING_AGENT|SUBAGENT_.*|DENY_TOOLS)$/,
  /^(AI_AGENT|CLAUDECODE|CLAUDE_(PID|EFFORT|ENV_FILE|PROJECT_DIR))$/,
  /^CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SSE_PORT|(SESSION|CHILD|MESSAGING)_.*)$/,
  // Set inside git hooks. They would point a child's git at the wrong repository.
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/,
];

/** An environment that is fit for a child: nobody's identity, and no claim to a pane. */
export function withoutIdentity(env: Readonly<Record<string, string | undefined>>): Record<string, string> {
  const kept = Object.entries(env).filter(
    (entry): entry is [string, string] =>
      entry[1] !== undefined && !identityAndHost.some((name) => name.test(entry[0])),
  );
  return Object.fromEntries(kept);
}
