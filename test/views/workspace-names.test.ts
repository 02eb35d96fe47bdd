import { expect, test } from "vitest";
import { meetWorkspaces, shownName } from "../../web/net/workspace-names.ts";

test("workspaces of one name are told apart by their parent folders, or else by their hosts", () => {
  const names = {
    "/w/shop": "shop",
    "/w/shop//tmux:night": "shop (night)",
    "/w/old/app": "old/app",
    "/w/ann/src/app": "ann/src/app",
    "/w/bob/src/app//tmux:app": "bob/src/app",
    "/w/blog": "blog",
    "/w/blog//herdr:blog": "blog in herdr",
  };
  meetWorkspaces([...Object.keys(names), "/w/shop", null]);
  expect(Object.keys(names).map(shownName)).toEqual(Object.values(names));
});
