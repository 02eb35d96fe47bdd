import type { Health, Step } from "../../machines/actor-view.ts";

export interface Clock {
  now(): number;
  /** Returns a function that cancels. */
  after(ms: number, run: () => void): () => void;
  /** Runs once all that is ready in this tick has been handled. */
  endOfTick(run: () => void): void;
}

/** Fields hold ids, types and counts: never message text or a secret. */
export interface Log {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

export interface Supervision {
  health: Exclude<Health, "ok"> | "recovered";
  /** When it crashed, within its policy's window. */
  crashes: readonly number[];
  error: string;
  /** The type of the news that it last threw on. News has no sender who would try again, so the boss is asked. */
  missed?: string;
}

export interface StoredActor {
  id: string;
  chart: string;
  name: string;
  position: string | null;
  /** The XState state value, as JSON. */
  value: string;
  context: unknown;
  ended: boolean;
  supervision: Supervision | null;
  createdAt: number;
  since: number;
  seq: number;
}

/** JSON documents by key. Writes join the open transaction, and reads see them at once. */
export interface Collection<Value> {
  get(key: string): Value | undefined;
  /** A document that is put again keeps its place in the order. */
  put(key: string, value: Value, scope?: string): void;
  delete(key: string): void;
  /** Oldest first. Without a scope, the whole collection. */
  list(scope?: string): Value[];
  /** The newest few, oldest first. */
  latest(limit: number, scope?: string): Value[];
  count(scope: string): number;
  /** Deletes the oldest documents of the collection beyond `keep`. */
  trim(keep: number): void;
  /** The user's bound on every log. `boundOf` applies it. */
  readonly historyRows: number;
}

export interface Store {
  livingActors(): StoredActor[];
  endedActor(id: string): StoredActor | undefined;
  /** Newest first: those of one name, or else those that had a position. */
  endedActors(limit: number, name?: string): StoredActor[];
  /** Ended actors whose last journal row comes after `seq`, in the order of those rows. */
  endedAfter(seq: number, limit: number): StoredActor[];
  /** Deletes an ended actor, and frees its keys. */
  forget(id: string): void;
  keyHolder(key: string): string | undefined;
  /** Throws if another actor holds the key. */
  takeKey(key: string, actor: string): void;
  releaseKey(key: string): void;
  lastSeq(): number;
  /** One actor's rows, from row `seq` backwards; returned oldest first. */
  history(seq: number, limit: number): Step[];
  collection<Value>(name: string): Collection<Value>;

  /** Called at each write, so that a commit follows. */
  onWrite(listener: () => void): void;
  /** Savepoints nest. Each `mark` is followed by one `keep` or one `revert`. */
  mark(): void;
  keep(): void;
  revert(): void;
  /** Makes all writes durable, with these snapshots and rows. If it throws, none of them happened. */
  commit(actors: readonly StoredActor[], steps: readonly Step[]): void;
}
