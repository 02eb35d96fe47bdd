import { realpath } from "node:fs/promises";
import type * as z from "zod";
import type { Core } from "../../../actors/core.ts";
import { Turns } from "../../../actors/fleet/turns.ts";
import { newId } from "../../../actors/runtime/new-id.ts";
import { timeLimit, until } from "../../../actors/runtime/until.ts";
import type { Site } from "../../../actors/train/ports.ts";
import { lineView, type Trains } from "../../../actors/train/trains.ts";
import { oneLine } from "../../../machines/one-line.ts";
import { Refusal } from "../../../machines/refusal.ts";
import { carChart } from "../../../machines/train/car-chart.ts";
import type { CarEvent } from "../../../machines/train/car-machine.ts";
import { trainChart } from "../../../machines/train/chart.ts";
import { short } from "../../../machines/train/texts.ts";
import type { CarView, Departure } from "../../../machines/train/views.ts";
import { counted } from "../../../machines/words.ts";
import { locateRepository } from "../../git/locate-repository.ts";
import { typedPath } from "../../link/project-folder.ts";
import type { trainCommands } from "../../protocol/commands/train.ts";
import { initRules } from "../../train/init.ts";
import { headsOf, historyOf, missingFromBase, pin, unpin } from "../../train/pins.ts";
import { isLooking, watchProgress } from "../../train/progress.ts";
import { readRules } from "../../train/rules.ts";
import { tailOf } from "../../train/run-shell.ts";
import { carText, checkCells, lineText, logText, statusText } from "../../train/words.ts";
import type { Call, Caller, Handlers } from "../handler.ts";

type InRepository<Input = unknown> = Omit<Call<Input & { repo?: string }>, "send">;
type AddInput = z.output<(typeof trainCommands)["train.add"]["input"]>;
type CarAction = "withdraw" | "hold" | "release" | "return";

/** How long a command waits for a landing that is under way, before it is refused. */
const landingMs = 10_000;

const addedText = (cars: CarView[]): string =>
  cars
    .map(({ branch, head, reason }) => `Queued ${branch} at ${short(head)}${reason ? ` (${reason})` : ""}.`)
    .join("\n");

function departedText({ waiting, retried }: Departure): string {
  const news = [retried && "The held train tries again.", waiting > 0 && `Sent ${counted(waiting, "car")} off.`];
  return news.filter(Boolean).join(" ") || "No car is ready to depart.";
}

export function trainHandlers({ runtime, environments }: Core, trains: Trains): Handlers<typeof trainCommands> {
  const { ledger, yard, formation } = trains;
  // One at a time, so that each sees the cars whose commits it may contain.
  const turns = new Turns();

  async function placeOf({ input, caller }: InRepository): Promise<Omit<Site, "rules">> {
    if (!input.repo && !caller.cwd) throw new Refusal("usage", "name the repository with repo.");
    const folder = typedPath(input.repo ?? "", caller.cwd);
    const found = ledger.lines.get(folder)
      ? { main: folder }
      : await realpath(folder).then(locateRepository, () => null);
    if (!found)
      throw new Refusal("no-repository", `${folder} is in no git repository. Run this in one, or pass --repo.`);
    const repository = found.main;
    const workspace = (!input.repo && caller.workspace) || ledger.lines.get(repository)?.workspace || repository;
    return { repository, workspace, env: environments.of(workspace, repository, caller.workspace ?? "") };
  }

  /** A repository whose rules were committed by someone else needs no init here. */
  async function repositoryOf(call: InRepository): Promise<string> {
    const { repository, workspace, env } = await placeOf(call);
    if (ledger.lines.get(repository)) return repository;
    const rules = await readRules(repository, undefined, env);
    runtime.transaction.atomically(() => ledger.open(repository, workspace, rules));
    await runtime.transaction.committed();
    return repository;
  }

  const afterLanding = (repository: string): Promise<boolean> =>
    until(runtime, () => !yard.departed(repository)?.tags.has("moving"), timeLimit(runtime.clock, landingMs));

  function requireSay(caller: Caller, repository: string, action: string, author: string | null = null): void {
    const allowed = [author, trains.announcer.integratorOf(repository)?.id];
    if (caller.role === "boss" || allowed.includes(caller.actor?.id ?? "")) return;
    const who = action === "withdraw" ? "its author, the integrator" : "the integrator";
    throw new Refusal(
      "forbidden",
      `${action} is for ${who} or the boss. Cars depart by themselves; if one is stuck, use call_tower.`,
    );
  }

  async function add(call: InRepository<AddInput>): Promise<CarView[]> {
    const { input, caller } = call;
    const place = await placeOf(call);
    const { repository, workspace } = place;
    return turns.take(repository, async () => {
      const site = { ...place, rules: await readRules(repository, ledger.lines.get(repository)?.rules, place.env) };
      const { heads: named, tips } = await headsOf(site, input.branches);
      const candidates = named.map((car) => ({ ...car, id: newId("c") }));
      const heads = [...candidates, ...yard.queue(repository).map(({ context }) => context)].map(({ head }) => head);
      const { after = [], replaces = [], alone = false, note = null } = input;
      const author = caller.role === "boss" ? null : (caller.actor?.id ?? null);
      const history = await historyOf(site, tips, heads);
      const earlier = [...history].flatMap(([commit, { parents }]) =>
        parents ? ledger.carsAt(repository, commit) : [],
      );
      const undone = await missingFromBase(site, tips, new Set(earlier.flatMap(({ commit }) => commit ?? [])));
      const consignment = { repository, workspace, author, candidates, history, undone, after, replaces, alone, note };
      await pin(site, candidates);
      try {
        if (yard.landingInTheWay(consignment, site.rules.base)) await afterLanding(repository);
        return call.finish(() => {
          ledger.open(repository, workspace, site.rules);
          return yard.add(consignment).map((car) => trains.carView(car));
        });
      } catch (error) {
        await unpin(
          site,
          candidates.map(({ id }) => id).filter((id) => !ledger.cars.get(id)),
        );
        throw error;
      }
    });
  }

  async function act(action: CarAction, call: InRepository<{ branch: string; note?: string }>): Promise<CarView> {
    const { input, caller } = call;
    const repository = await repositoryOf(call);
    if (yard.isLanding(yard.carOf(repository, input.branch))) await afterLanding(repository);
    return call.finish(() => {
      const car = yard.carOf(repository, input.branch);
      requireSay(caller, repository, action, action === "withdraw" ? car.context.author : null);
      if (action === "release") {
        const type = caller.role === "boss" && car.active.has("queued.held") ? "allow" : "release";
        return trains.carView(runtime.ask(carChart, car.id, { type }));
      }
      const done = { hold: "kept back", withdraw: "taken out", return: "returned" }[action];
      const reason = `${done} by ${caller.sender.name}${input.note ? `: ${oneLine(input.note, 500)}` : "."}`;
      const event: CarEvent =
        action === "return"
          ? { type: "drop", cause: "returned", reason, byBoss: caller.role === "boss" }
          : { type: action, reason };
      return trains.carView(yard.pull(car, event));
    });
  }

  async function depart(call: InRepository): Promise<Departure> {
    const repository = await repositoryOf(call);
    requireSay(call.caller, repository, "depart");
    return call.finish(() => formation.depart(repository));
  }

  return {
    "train.init": {
      async run(call) {
        const { repo: _, ...wishes } = call.input;
        const place = await placeOf(call);
        const { repository, workspace } = place;
        const { file, rules, notes } = await turns.take(repository, () =>
          initRules(place, wishes, ledger.lines.get(repository)),
        );
        return call.finish(() => {
          const line = ledger.open(repository, workspace, rules);
          formation.review(repository);
          return { ...lineView(line), file, notes };
        });
      },
      text: (setUp) => [`Wrote ${setUp.file}. Commit it to share it.`, lineText(setUp), ...setUp.notes].join("\n"),
    },
    "train.add": { run: add, text: addedText },
    "train.withdraw": { run: (call) => act("withdraw", call), text: carText },
    "train.hold": { run: (call) => act("hold", call), text: carText },
    "train.release": { run: (call) => act("release", call), text: carText },
    "train.return": { run: (call) => act("return", call), text: carText },
    "train.depart": { run: depart, text: departedText },
    "train.status": { run: async (call) => trains.status(await repositoryOf(call)), text: statusText },
    "train.wait": {
      async run(call) {
        const repository = await repositoryOf(call);
        const stop = watchProgress(runtime, trains, repository, call.send);
        // What held a train may be gone by now, and a look that is under way may have missed that.
        await until(runtime, () => !isLooking(yard.departed(repository)), call.signal);
        const held = yard.departed(repository);
        if (held?.tags.has("stalled")) call.finish(() => runtime.tell(trainChart, held.id, { type: "look" }));
        await until(runtime, () => formation.isAtRest(repository), call.signal).finally(stop);
        return trains.status(repository);
      },
      text: statusText,
      line: (item) => item,
    },
    "train.log": {
      async run(call) {
        const { branch, limit } = call.input;
        const repository = await repositoryOf(call);
        const cars = ledger.cars.latest(2000, repository).filter((car) => !branch || car.branch === branch);
        const ridden = (id: string): boolean => cars.some(({ train }) => train === id);
        const shown = trains
          .history(repository, branch ? 200 : limit)
          .filter(({ id }) => !branch || ridden(id))
          .slice(-limit);
        return {
          cars: cars.filter(({ train }) => branch || shown.some(({ id }) => id === train)),
          trains: shown.map((train) => trains.view(train)),
        };
      },
      text: logText,
    },
    "train.output": {
      async run({ input }) {
        const check = ledger.checks.get(input.check);
        if (!check) throw new Refusal("unknown-check", `there is no check ${input.check}. sb train log lists them.`);
        return { ...check, tail: await tailOf(check.log, { lines: 400, bytes: 64_000 }) };
      },
      text: (check) => `${checkCells(check).join("  ")}\n${check.log}\n\n${check.tail}`,
    },
    "train.ls": {
      run: () => ledger.lines.list().map(lineView),
      text: (lines) => lines.map(lineText).join("\n") || "No repository has trains yet. Run sb train init in one.",
    },
    "train.car": {
      async run(call) {
        const { action, branch, note } = call.input;
        if (action === "status") return trains.status(await repositoryOf({ ...call, input: {} }));
        if (action === "depart") return depart({ ...call, input: {} });
        if (!branch) throw new Refusal("usage", `${action} needs a branch.`);
        if (action === "add") return add({ ...call, input: { branches: [branch], note } });
        return act(action, { ...call, input: { branch, note } });
      },
      text(result) {
        if (Array.isArray(result)) return `${addedText(result)} Its outcome will arrive as a message.`;
        if ("cars" in result) return statusText(result);
        return "branch" in result ? carText(result) : departedText(result);
      },
    },
  };
}
