import { expect, test } from "vitest";
import { workspaceNames } from "../../web/net/workspace-names.ts";

test("workspaces in folders of one name are told apart by their parents", () => {
  const workspaces = ["/w/shop", "/w/shop", "/w/old/app", "/w/ann/src/app", "/w/bob/src/app"];
  expect(workspaces.map(workspaceNames(workspaces))).toEqual(["shop", "shop", "old/app", "ann/src/app", "bob/src/app"]);
});
