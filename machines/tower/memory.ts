export const memoryKinds = ["instruction", "decision"] as const;
export type MemoryKind = (typeof memoryKinds)[number];

/** Both lists at their fullest still fit in a brief, so no run ever sees only a part. */
export const memoryLimits = { entryLength: 300, entries: 16, listLength: 1500 };

export interface MemoryEntry {
  id: string;
  tower: string;
  kind: MemoryKind;
  text: string;
  state: "proposed" | "kept";
  /** The boss's message that it rests on. Null for the boss's own entry. */
  cites: { id: string; gist: string } | null;
}

export const memoryLine = ({ id, kind, text }: MemoryEntry): string => `${id} ${kind}: ${text}`;
