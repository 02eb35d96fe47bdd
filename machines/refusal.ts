/** A "no" that the caller should read: the message names the cause and says what to do. */
export class Refusal extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
    this.name = "Refusal";
  }

  /** By name, since each of `sb`'s lazily loaded commands is a bundle with its own copy of this class. */
  static override [Symbol.hasInstance](value: unknown): value is Refusal {
    return (value as Error | null | undefined)?.name === "Refusal";
  }
}

/** The action of a refusing transition. The code is static, so that the chart can be drawn with it. */
export function refuse<const Code extends string>(code: Code): { type: "refuse"; params: { code: Code } } {
  return { type: "refuse", params: { code } };
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
