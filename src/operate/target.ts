/** The input field in which a command names an actor. */
export function targetOf(command: string, input: unknown): { field: string; who: string } | null {
  const fields = (input ?? {}) as Record<string, unknown>;
  const field = (command === "close" ? ["name"] : ["who", "to", "agent"]).find(
    (name) => typeof fields[name] === "string",
  );
  return field ? { field, who: fields[field] as string } : null;
}
