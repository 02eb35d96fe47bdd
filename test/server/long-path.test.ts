import { join } from "node:path";
import { expect, test } from "vitest";
import { statePaths } from "../../src/protocol/paths.ts";
import { makePrivate, takeLock } from "../../src/server/state-folder.ts";
import { netDatabase } from "../../src/store/net-database.ts";
import { openDatabase } from "../../src/store/open-database.ts";
import { startNet } from "../support/net.ts";

test("the longest state folder that SQLite takes opens, and a longer one is refused with the cause", async () => {
  const net = await startNet({ up: false });
  const stateOf = (bytes) => {
    const parent = join(net.home, "a".repeat(250));
    const paths = statePaths({ PI_CODING_AGENT_DIR: `${parent}/`.padEnd(bytes - "/straw-boss".length, "b") });
    makePrivate(paths);
    return paths;
  };
  (await takeLock(stateOf(492))).close();
  openDatabase(stateOf(492).database, netDatabase).close();
  await expect(takeLock(stateOf(493))).rejects.toThrow("has 493 bytes, and SQLite takes at most 492");
});
