/** What a project's `.pi` folder may hold only if the user trusts it. pi asks when it finds any of these. */
export const trustedResources = [
  "settings.json",
  "mcp.json",
  "extensions",
  "skills",
  "prompts",
  "themes",
  "SYSTEM.md",
  "APPEND_SYSTEM.md",
];
