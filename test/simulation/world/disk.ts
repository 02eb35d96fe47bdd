const diskFull = new Error("database or disk is full");

const asRead = (actor) => actor && { ...actor, context: JSON.parse(JSON.stringify(actor.context)) };

/** The `Store` port in memory. What is not committed is gone after a crash, and a full disk fails as SQLite does. */
export class Disk {
  /** As committed. */
  actors = new Map();
  /** "commit" fails a batch at its end; "write" fails it at its first write, as when SQLite's cache spills. */
  full = null;
  #world;
  #keys = new Map();
  #collections = new Map();
  #places = 0;
  #lastSeq = 0;
  #undo = [];
  #marks = [];
  #isLost = false;
  #listener;

  constructor(world) {
    this.#world = world;
  }

  livingActors = () => [...this.actors.values()].filter(({ ended }) => !ended).map(asRead);
  endedActor = (id) => (this.actors.get(id)?.ended ? asRead(this.actors.get(id)) : undefined);
  endedActors = (limit, name) =>
    [...this.actors.values()]
      .filter((actor) => actor.ended && (name === undefined ? actor.position : actor.name === name))
      .sort((a, b) => b.seq - a.seq)
      .slice(0, limit)
      .map(asRead);
  endedAfter = (seq, limit) =>
    [...this.actors.values()]
      .filter((actor) => actor.ended && actor.seq > seq)
      .sort((a, b) => a.seq - b.seq)
      .slice(0, limit)
      .map(asRead);
  keyHolder = (key) => this.#keys.get(key);
  releaseKey = (key) => this.#write(this.#keys, key, undefined);
  lastSeq = () => this.#lastSeq;
  history = () => [];
  mark = () => void this.#marks.push(this.#undo.length);
  keep = () => void this.#marks.pop();
  revert = () => this.#undoTo(this.#marks.pop());

  takeKey(key, actor) {
    if (this.#keys.has(key)) throw new Error(`UNIQUE constraint failed: ${key}`);
    this.#write(this.#keys, key, actor);
  }

  forget(id) {
    this.#write(this.actors, id, undefined);
    for (const [key, holder] of this.#keys) if (holder === id) this.releaseKey(key);
    this.#world.counts.forgotten++;
  }

  onWrite(listener) {
    this.#listener = listener;
  }

  collection(name) {
    const rows = this.#collections.get(name) ?? new Map();
    this.#collections.set(name, rows);
    const within = (scope) =>
      [...rows.values()].filter((row) => scope === undefined || row.scope === scope).sort((a, b) => a.place - b.place);
    const read = (row) => row && JSON.parse(row.json);
    return {
      historyRows: Infinity,
      get: (key) => read(rows.get(key)),
      put: (key, value, scope = "") =>
        this.#write(rows, key, {
          key,
          scope,
          json: JSON.stringify(value),
          place: rows.get(key)?.place ?? this.#places++,
        }),
      delete: (key) => this.#write(rows, key, undefined),
      list: (scope) => within(scope).map(read),
      latest: (limit, scope) => within(scope).slice(-limit).map(read),
      count: (scope) => within(scope).length,
      trim: (keep) => {
        if (rows.size > keep) for (const { key } of within().slice(0, -keep)) this.#write(rows, key, undefined);
      },
    };
  }

  commit(actors, steps) {
    const world = this.#world;
    const hasWrites = this.#undo.length > 0 || steps.length > 0;
    if (!world.serverSurvives() || this.#isLost || (this.full && hasWrites)) {
      if (world.server) world.say("disk", "the commit fails");
      this.rollBack();
      throw diskFull;
    }
    this.#undo.length = 0;
    for (const actor of actors) this.actors.set(actor.id, actor);
    this.#lastSeq = steps.at(-1)?.seq ?? this.#lastSeq;
    if (steps.length > 0) world.committed(actors, steps);
    world.serverSurvives();
  }

  rollBack() {
    this.#undoTo(0);
    this.#isLost = false;
  }

  #write(rows, key, value) {
    this.#listener();
    this.#isLost ||= this.full === "write";
    if (this.#isLost) throw diskFull;
    this.#undo.push([rows, key, rows.get(key)]);
    this.#set(rows, key, value);
  }

  #undoTo(length) {
    while (this.#undo.length > length) this.#set(...this.#undo.pop());
  }

  #set(rows, key, value) {
    if (value === undefined) rows.delete(key);
    else rows.set(key, value);
  }
}
