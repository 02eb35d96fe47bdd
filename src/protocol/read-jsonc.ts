import { type ParseError, parse, printParseErrorCode, visit } from "jsonc-parser";
import { Refusal } from "../../machines/refusal.ts";

/** The parser recurses, and each value that fails validation costs a kilobyte. */
const [deepest, mostValues] = [64, 50_000];

function utf8(bytes: Uint8Array, path: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Refusal("bad-file", `${path} is not UTF-8. Save it again with that encoding.`);
  }
}

function checkShape(text: string, path: string): void {
  /** The keys so far of each enclosing object or list. */
  const outer: Set<string>[] = [];
  let values = 0;
  const count = (): void => {
    if (++values > mostValues) throw new Refusal("bad-file", `${path} holds over ${mostValues} values.`);
  };
  const enter = (): void => {
    if (outer.push(new Set()) > deepest) throw new Refusal("bad-file", `${path} is nested over ${deepest} deep.`);
    count();
  };
  const leave = (): void => void outer.pop();
  visit(text, {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onLiteralValue: count,
    // The last would win in silence, and an edit would go to the first.
    onObjectProperty(key, _offset, _length, line) {
      if (outer.at(-1)?.has(key))
        throw new Refusal("bad-file", `${path}, line ${line + 1}: ${JSON.stringify(key)} is there twice. Keep one.`);
      outer.at(-1)?.add(key);
    },
  });
}

/** JSON as people save it: comments, trailing commas, a byte order mark. An empty file is an empty object. */
export function readJsonc(bytes: Uint8Array, path: string): unknown {
  const text = utf8(bytes, path);
  checkShape(text, path);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return value === undefined ? {} : value;
  const line = text.slice(0, first.offset).split("\n").length;
  const found = text.slice(first.offset, first.offset + Math.min(first.length, 20));
  const cause = `${printParseErrorCode(first.error)} at ${found ? JSON.stringify(found) : "the end"}`;
  throw new Refusal("bad-file", `${path}, line ${line}: ${cause}. It must be JSON, in UTF-8.`);
}
