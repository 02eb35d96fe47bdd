import { expect, test } from "vitest";
import { stashHandlers } from "../../src/server/commands/stash.ts";

/** The handlers over a stash of one session for each workspace, oldest first. */
function stashOf(...workspaces) {
  const stashed = workspaces.map((workspace) => ({ session: { about: {}, context: { workspace } } }));
  const back = { active: new Set(), about: {}, context: {} };
  const absentees = {
    stashed: () => stashed,
    drop() {},
    bringBack: async (some) => some.map(({ session }) => ({ session, opening: back })),
  };
  const handlers = stashHandlers({ dispatcher: { beforeChange() {} }, hosts: { absentees } });
  return async (command, workspace, caller = {}) => {
    const call = { input: { workspace, headless: true }, caller: { door: "socket", env: {}, ...caller } };
    return (await handlers[command].run(call))[0].workspace;
  };
}

test("pop and drop read a name as stash does, and pop makes no guess of its own", async () => {
  const [shop, work] = ["/code/shop//tmux:shop", "/code/shop//tmux:work"];
  const run = stashOf(shop, work, "/old/api", "/new/api");
  expect(await run("pop", "shop")).toBe(shop);
  expect(await run("pop", "Shop (work)")).toBe(work);
  expect(await run("stash.drop", "shop")).toBe(shop);
  expect(await run("pop", "api")).toBe("/new/api");
  await expect(run("stash.drop", "api")).rejects.toThrow("several are stashed");
  expect(await run("pop", undefined, { workspace: shop })).toBe(shop);
  expect(await run("pop", undefined, { workspace: "/code/shop" })).toBe(work);
  await expect(run("pop", undefined, { workspace: "/code/shop", isWorkspaceGuessed: true })).rejects.toThrow(
    "too slow",
  );
});
