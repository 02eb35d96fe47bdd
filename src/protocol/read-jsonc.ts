import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { Refusal } from "../../machines/refusal.ts";

/** JSON as people save it: comments, trailing commas, a byte order mark. An empty file is an empty object. */
export function readJsonc(bytes: Uint8Array, path: string): unknown {
  const text = new TextDecoder().decode(bytes);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return value === undefined ? {} : value;
  const line = text.slice(0, first.offset).split("\n").length;
  throw new Refusal(
    "bad-file",
    `${path}, line ${line}: ${printParseErrorCode(first.error)}. It must be JSON, in UTF-8.`,
  );
}
