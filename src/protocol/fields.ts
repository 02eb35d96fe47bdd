import * as z from "zod";

/** Names appear in headers, lists and labels, so they are one plain line. */
export const nameField = z
  .string()
  .trim()
  .min(1)
  .max(64)
  .regex(/^[^\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}[\]]*$/u, "must be one line, without control characters or brackets");

export const whoField = z.string().trim().min(1).max(200);

export const textField = z.string().regex(/\S/, "must not be empty");

export const noInput = z.strictObject({});

/** Also takes the value as a JSON string, which is how models often send objects and lists. */
export function orJson<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodType<z.output<Schema>, z.input<Schema> | string> {
  const fromJson = z.string().transform((text, context): unknown => {
    try {
      return JSON.parse(text);
    } catch {
      context.addIssue({ code: "custom", message: "is not valid JSON" });
      return z.NEVER;
    }
  });
  return z.union([schema, fromJson.pipe(schema as z.ZodType<z.output<Schema>>)]);
}

const issuesShown = 10;

/** Each wrong field by name, on one line. */
export function describeIssues({ issues }: z.ZodError): string {
  const describe = (issue: z.core.$ZodIssue): string => {
    if (issue.code === "unrecognized_keys") {
      const keys = issue.keys.slice(0, issuesShown).map((key) => [...issue.path, key].join("."));
      return `unknown key ${keys.join(", ")}`;
    }
    if (issue.code === "custom" && issue.path.length === 0) return issue.message;
    return `${issue.path.join(".") || "input"}: ${issue.message}`;
  };
  return issues.slice(0, issuesShown).map(describe).join("; ");
}
