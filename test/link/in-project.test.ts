import { expect, test } from "vitest";
import { belongsTo, maySee } from "../../actors/link/in-project.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import { SharedBoards } from "../../src/link/shared-boards.ts";

test("a main of another project in the same Herdr workspace is shown to no teammate, ally run or operator", () => {
  const contexts = {
    builder: { project: "/app" },
    diarist: { project: "/private" },
    ally: { kind: "ally", cwd: "/app" },
    own: { kind: "event", cwd: "/app" },
  };
  const actors = { of: (_, id) => contexts[id] && { context: contexts[id] } };
  const mains = ["builder", "diarist"];
  const board = { lines: () => mains.map((main) => ({ main, name: main, workspace: "/app//herdr:work" })) };
  let shown;
  const sightings = {
    carry: () => (_team, _device, bases) => {
      shown = bases;
    },
    onArrival: (arrived) => arrived({ id: "team", folder: "/app" }, "bob"),
  };
  new SharedBoards({ actors }, null, sightings, { board, isBox: () => false, towers: () => new Map() });

  expect(shown).toEqual([{ folder: ".", tower: null, lines: [{ name: "builder" }] }]);
  expect(mains.filter((main) => maySee(actors, "ally", main))).toEqual(["builder"]);
  expect(mains.filter((main) => maySee(actors, "own", main))).toEqual(mains);

  const about = { workspace: "/app//herdr:work" };
  actors.get = (id) => contexts[id] && { id, chart: sessionChart, about };
  const workerOf = (parent) => ({ about: { ...about, parent } });
  for (const actorOf of [actors.get, workerOf])
    expect(mains.filter((main) => belongsTo(actors, actorOf(main), "/app"))).toEqual(["builder"]);
});
