import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";

/**
 * Copies what explains a fault in one pi's mail, before retention removes it. Returns a report, which says of each lost
 * message what the soak heard, what the server has, and which lines of the session file name it, readable or not.
 */
export function keepEvidence({ paths }, folder, { file, diary, lost }) {
  mkdirSync(folder);
  cpSync(file, join(folder, "session.jsonl"));
  cpSync(paths.logs, join(folder, "logs"), { recursive: true });
  writeFileSync(join(folder, "diary.txt"), diary.join("\n"));
  const database = new DatabaseSync(paths.database, { readOnly: true, timeout: 5000 });
  database.prepare("VACUUM INTO ?").run(join(folder, "net.db"));
  const documents = database.prepare("SELECT collection, json FROM documents WHERE key = ?");
  const lines = readFileSync(file, "utf8").split("\n");
  const traces = lost.flatMap((id) => [
    ...diary.filter((line) => line.includes(id)),
    ...documents.all(id).map(({ collection, json }) => `${collection}: ${json}`),
    ...lines.flatMap((line, index) => (line.includes(id) ? `line ${index + 1}: ${line.slice(0, 300)}` : [])),
  ]);
  database.close();
  return [...traces, `The session file, the database, the logs and a diary are in ${folder}.`].join("\n");
}
