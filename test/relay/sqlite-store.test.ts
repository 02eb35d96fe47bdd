import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, test } from "vitest";
import { SqliteRelayStore } from "../../src/relay/sqlite/relay-store.ts";
import { storeContract } from "./store-contract.ts";

function fresh() {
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
}

storeContract(test, fresh, { shared: false });
