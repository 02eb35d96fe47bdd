/**
 * What a value was before a step, told against what the step made of it. Its size follows what changed, so a journal
 * can keep one for each row, and any past context is the present one with the later rows undone.
 */
export type Was =
  | { value?: unknown }
  | { keys: Record<string, Was> }
  /** In a list, the `count` items from `at` on were these. */
  | { at: number; count: number; items: unknown[] };

type Fields = Record<string, unknown>;

const hasFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const fieldOf = (fields: Fields, key: string): unknown => (Object.hasOwn(fields, key) ? fields[key] : undefined);

function listWas(before: unknown[], after: unknown[]): Was | undefined {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && !whatWas(before[head], after[head])) head++;
  if (head === before.length && head === after.length) return undefined;
  while (head + tail < shorter && !whatWas(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  return { at: head, count: after.length - head - tail, items: before.slice(head, before.length - tail) };
}

function fieldsWere(before: Fields, after: Fields): Was | undefined {
  const changed: [string, Was][] = [];
  for (const key of Object.keys(before)) {
    const was = whatWas(before[key], fieldOf(after, key));
    if (was) changed.push([key, was]);
  }
  for (const key of Object.keys(after)) if (!Object.hasOwn(before, key)) changed.push([key, {}]);
  return changed.length > 0 ? { keys: Object.fromEntries(changed) } : undefined;
}

/** Undefined if nothing changed. Parts that both share are not looked into. */
export function whatWas(before: unknown, after: unknown): Was | undefined {
  if (before === after) return undefined;
  if (Array.isArray(before) && Array.isArray(after)) return listWas(before, after);
  return hasFields(before) && hasFields(after) ? fieldsWere(before, after) : { value: before };
}

/** For one that comes from another computer. */
export function isWas(given: unknown): given is Was {
  if (!hasFields(given)) return false;
  if ("items" in given) return Array.isArray(given.items) && [given.at, given.count].every(Number.isInteger);
  return !("keys" in given) || (hasFields(given.keys) && Object.values(given.keys).every(isWas));
}

/** A box's journal may not fit the context that it shows, so no shape of `after` is taken for granted. */
export function undone(after: unknown, was: Was | null | undefined): unknown {
  if (!was) return after;
  if ("items" in was) {
    const list = Array.isArray(after) ? after : [];
    return [...list.slice(0, was.at), ...was.items, ...list.slice(was.at + was.count)];
  }
  if (!("keys" in was)) return was.value;
  const fields = hasFields(after) ? after : {};
  const restored = Object.entries(was.keys).map(([key, inner]) => [key, undone(fieldOf(fields, key), inner)]);
  const all = [...Object.entries(fields), ...restored];
  return Object.fromEntries(Object.entries(Object.fromEntries(all)).filter(([, value]) => value !== undefined));
}
