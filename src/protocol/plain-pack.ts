import { Refusal } from "../../machines/refusal.ts";

/** One byte can stand for an object, and cost a kilobyte if it fails validation, so a bound on bytes is not enough. */
const packLimits = { values: 50_000, depth: 64 };

const [bytesEach, oneValueEach, twoValuesEach] = [0, 1, 2];
/** By first byte: the size of its length, the bytes that always follow, and what the length counts. */
const formats = new Map<number, readonly [number, number, number]>([
  [0xc0, [0, 0, bytesEach]], // nil
  [0xc2, [0, 0, bytesEach]], // false
  [0xc3, [0, 0, bytesEach]], // true
  [0xc4, [1, 0, bytesEach]], // bin
  [0xc5, [2, 0, bytesEach]],
  [0xc6, [4, 0, bytesEach]],
  [0xca, [0, 4, bytesEach]], // float
  [0xcb, [0, 8, bytesEach]],
  [0xcc, [0, 1, bytesEach]], // uint; one of 64 bits would become a BigInt, which JSON cannot hold
  [0xcd, [0, 2, bytesEach]],
  [0xce, [0, 4, bytesEach]],
  [0xd0, [0, 1, bytesEach]], // int
  [0xd1, [0, 2, bytesEach]],
  [0xd2, [0, 4, bytesEach]],
  [0xd9, [1, 0, bytesEach]], // str
  [0xda, [2, 0, bytesEach]],
  [0xdb, [4, 0, bytesEach]],
  [0xdc, [2, 0, oneValueEach]], // array
  [0xdd, [4, 0, oneValueEach]],
  [0xde, [2, 0, twoValuesEach]], // map
  [0xdf, [4, 0, twoValuesEach]],
]);
/** With type 0 it is msgpackr's `undefined`, the one extension that is taken. */
const fixedExtension = 0xd4;

const refusal = (cause: string): Refusal => new Refusal("bad-frame", `the input ${cause}.`);

/**
 * Refuses MessagePack that is too large in its shape, or that holds more than JSON, bytes and `undefined`. It builds
 * nothing. msgpackr has no such limits, and always follows its extensions, with which a value can contain itself.
 */
export function checkPlainPack(bytes: Uint8Array, mostValues = packLimits.values): void {
  /** How many values each enclosing list or map still lacks. */
  const outer: number[] = [];
  let [at, due, values] = [0, 1, 1];
  while (due > 0) {
    const first = bytes[at++];
    if (first === undefined) throw refusal("is cut short");
    let inside = 0;
    if (first >= 0x80 && first < 0xa0) inside = (first & 0x0f) * (first < 0x90 ? twoValuesEach : oneValueEach);
    else if (first >= 0xa0 && first < 0xc0) at += first & 0x1f;
    else if (first === fixedExtension && bytes[at] === 0) at += 2;
    else if (first >= 0xc0 && first < 0xe0) {
      const format = formats.get(first);
      if (!format) throw refusal("holds more than text, numbers, bytes, lists and maps");
      let length = 0;
      for (const end = at + format[0]; at < end; at++) length = length * 256 + (bytes[at] ?? 0);
      at += format[1] + (format[2] === bytesEach ? length : 0);
      inside = length * format[2];
    }
    due--;
    if (inside > 0) {
      values += inside;
      if (values > mostValues) throw refusal(`holds over ${mostValues} values`);
      if (outer.push(due) > packLimits.depth) throw refusal(`is nested over ${packLimits.depth} deep`);
      due = inside;
    }
    while (due === 0 && outer.length > 0) due = outer.pop() ?? 0;
  }
  if (at !== bytes.length) throw refusal(at > bytes.length ? "is cut short" : "goes on after its end");
}
