import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { SqliteRelayStore } from "../../src/relay/sqlite-relay-store.ts";
import { storeContract } from "./store-contract.ts";

storeContract(() => {
  const folder = mkdtempSync(join(tmpdir(), "sb-relay-"));
  let store;
  onTestFinished(async () => {
    await store.close();
    rmSync(folder, { recursive: true });
  });
  return () => {
    store = new SqliteRelayStore(folder);
    return store;
  };
});
