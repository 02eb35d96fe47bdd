import { expect, test } from "vitest";
import { startComputer, startLocalRelay } from "./setup.ts";
import { startTap } from "./tap.ts";

test("a relay that dies after it has taken the token costs neither the token nor the team", async () => {
  const [relay, ann] = await Promise.all([startLocalRelay(), startComputer("ann")]);
  const tap = await startTap(relay);
  tap.down = (frame) => {
    if (frame.type === "challenge") return [frame];
    void relay.kill();
    return [];
  };
  await expect(ann.create(relay, tap.origin)).rejects.toThrow(
    /may have taken the token, so this computer keeps trying/,
  );
  await Promise.all([ann.killServer(), relay.kill()]);
  await ann.up();
  expect(ann.team.state).toBe("founding");

  tap.down = (frame) => [frame];
  await relay.start();
  await ann.sees(() => ann.team.state === "online");
  expect(ann.team.role).toBe("admin");
});
