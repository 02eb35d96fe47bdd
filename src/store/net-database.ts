import type { DatabaseKind } from "./open-database.ts";

const migrations = [
  `CREATE TABLE actors (
     id TEXT PRIMARY KEY, chart TEXT NOT NULL, name TEXT NOT NULL COLLATE NOCASE, position TEXT,
     context TEXT NOT NULL, supervision TEXT, created_at INTEGER NOT NULL,
     ended INTEGER NOT NULL, -- 0 while it lives, else its last journal row
     end_value INTEGER, end_since INTEGER
   ) STRICT;
   CREATE INDEX actors_by_end ON actors (ended);
   CREATE INDEX actors_by_name ON actors (name, ended);
   -- The state of each living actor, by its last journal row: busy actors then share a page, and a commit writes few.
   CREATE TABLE states (seq INTEGER PRIMARY KEY, actor TEXT NOT NULL, value INTEGER NOT NULL, since INTEGER NOT NULL) STRICT;
   CREATE TABLE keys (key TEXT PRIMARY KEY, actor TEXT NOT NULL) STRICT, WITHOUT ROWID;
   CREATE INDEX keys_by_actor ON keys (actor);
   -- State values and transition lists repeat, so rows name them by number.
   CREATE TABLE labels (id INTEGER PRIMARY KEY, json TEXT NOT NULL) STRICT;
   -- "previous" chains an actor's rows. An index by actor would cost each step a page.
   CREATE TABLE journal (
     seq INTEGER PRIMARY KEY, previous INTEGER NOT NULL, at INTEGER NOT NULL, actor TEXT NOT NULL, event TEXT NOT NULL,
     source INTEGER NOT NULL, target INTEGER NOT NULL, edges INTEGER NOT NULL, refusal TEXT, detail TEXT,
     was TEXT -- what the step changed in the context, to be undone backwards
   ) STRICT;
   CREATE TABLE documents (
     place INTEGER PRIMARY KEY, collection TEXT NOT NULL, key TEXT NOT NULL, scope TEXT NOT NULL, json TEXT NOT NULL,
     UNIQUE (collection, key)
   ) STRICT;
   CREATE INDEX documents_by_scope ON documents (collection, scope);
   CREATE INDEX documents_by_age ON documents (collection);`,
];

export const netDatabase: DatabaseKind = {
  // "SBos"
  applicationId: 0x53426f73,
  migrations,
  smallTables: ["actors", "states", "keys", "labels"],
  largeTables: ["journal", "documents"],
};
