import * as fc from "fast-check";
import { pack } from "../../src/link/crypto/packing.ts";

const oddWords = [
  ...["", " ", "\0", "\n", "\r\n", "\ufeff", "\ud800", "\u202e", "\x1b[2J", "é".repeat(300), "x".repeat(5000), "🐴"],
  ...["__proto__", "constructor", "toString", "-", "--help", "-1", "1e999", "NaN", "null", "[]", "{}", '"', "%s", "$&"],
];
const oddNumbers = [
  0,
  -0,
  -1,
  1,
  0.5,
  1e-300,
  2 ** 31,
  2 ** 53 - 1,
  2 ** 53,
  1e300,
  Number.POSITIVE_INFINITY,
  Number.NaN,
];

export const oddText = fc.oneof(fc.constantFrom(...oddWords), fc.string(), fc.string({ unit: "binary" }));
export const oddNumber = fc.oneof(fc.constantFrom(...oddNumbers), fc.integer({ min: -3, max: 300 }));
export const oddValue = fc.oneof(
  oddText,
  oddNumber,
  fc.constantFrom(null, undefined, true, false, [], {}, [null], [[]], [{}]),
  fc.jsonValue({ maxDepth: 2 }),
);

/** Texts made of a grammar's own pieces reach further into its parser than random ones do. */
export const textOf = (...pieces) =>
  fc
    .array(fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...pieces) }, oddText), { maxLength: 20, size: "max" })
    .map((parts) => parts.join(""));

const byte = fc.oneof(
  fc.nat(255),
  fc.integer({ min: 0xc0, max: 0xdf }),
  fc.constantFrom(...Buffer.from('{}[]",:\\\n-')),
);
const edit = fc.record({
  at: fc.nat(),
  removed: fc.constantFrom(0, 1, 1, 1, 4, 1e9),
  added: fc.array(byte, { maxLength: 3 }),
});

/** One of the samples, with a few bytes changed, added or removed, or cut short. */
export function damagedBytes(samples) {
  const apply = (bytes, { at, removed, added }) => {
    const start = at % (bytes.length + 1);
    return Buffer.concat([bytes.subarray(0, start), Buffer.from(added), bytes.subarray(start + removed)]);
  };
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 3 }))
    .map(([sample, edits]) => edits.reduce(apply, Buffer.from(sample)));
}

const isContainer = (value) => typeof value === "object" && value !== null && !ArrayBuffer.isView(value);
const pathsIn = (value) =>
  isContainer(value)
    ? Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])])
    : [];

function replaced(value, [key, ...path], next) {
  if (key === undefined) return next;
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: replaced(value[key], path, next) });
}

/** One of the samples, with one part at any depth replaced. */
export function damagedValue(samples, part = oddValue) {
  const places = samples.flatMap((sample) => [[], ...pathsIn(sample)].map((path) => [sample, path]));
  return fc.tuple(fc.nat(places.length - 1), part).map(([place, next]) => replaced(...places[place], next));
}

const packedPart = fc.oneof(
  oddValue,
  fc.constantFrom(0, 16, 32, 64, 80).map((length) => Buffer.alloc(length)),
);

/** One of the samples as MessagePack, damaged before or after packing. */
export const damagedPack = (samples) =>
  fc.oneof(damagedBytes(samples.map(pack)), damagedValue(samples, packedPart).map(pack));

/** A text file as editors save it: with a byte order mark, CRLF, and stray blank lines. */
export const asSaved = (text) =>
  fc
    .record({
      mark: fc.constantFrom("", "\ufeff"),
      ending: fc.constantFrom("\n", "\r\n"),
      before: fc.constantFrom("", "\n", " \n\n"),
      after: fc.constantFrom("", "\n", "\n\t\n"),
    })
    .map(({ mark, ending, before, after }) => Buffer.from(mark + (before + text + after).replaceAll("\n", ending)));

/** Values that mostly fit a JSON schema, with one part in twelve that does not. `text` makes a field's strings. */
export function nearly(schema, text = () => oddText, field = "") {
  const inner = (part, name = field) => nearly(part, text, name);
  const fitting = () => {
    const { type, anyOf = schema.oneOf, properties, required = [], items, minimum, maximum } = schema;
    if ("const" in schema) return fc.constant(schema.const);
    if (schema.enum) return fc.constantFrom(...schema.enum);
    if (anyOf) return fc.oneof(...anyOf.map((part) => inner(part)));
    if (type === "string") return text(field);
    if (type === "boolean") return fc.boolean();
    if (type === "integer" || type === "number")
      return fc.oneof(oddNumber, fc.constantFrom(minimum ?? 1, maximum ?? 2));
    if (type === "array") return fc.array(inner(items ?? {}), { maxLength: 3 });
    if (!properties) return fc.dictionary(text(field), text(field), { maxKeys: 2, noNullPrototype: true });
    const fields = Object.entries(properties).map(([name, part]) => [name, inner(part, name)]);
    return fc.record(Object.fromEntries(fields), { requiredKeys: required, noNullPrototype: true });
  };
  const unfit = fc.oneof(oddNumber, fc.constantFrom(null, true, [], {}, [null], [[]]));
  return fc.oneof({ weight: 11, arbitrary: fitting() }, unfit);
}
