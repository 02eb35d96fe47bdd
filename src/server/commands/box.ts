import { longestText } from "../../../actors/box/parcels.ts";
import { newId } from "../../../actors/runtime/new-id.ts";
import { dispatchChart } from "../../../machines/box/dispatch.ts";
import { outcomeText } from "../../../machines/box/texts.ts";
import { hasEnded, type UnitView } from "../../../machines/box/views.ts";
import { plainName } from "../../../machines/hosts/plain-name.ts";
import { folderOf } from "../../../machines/hosts/workspace.ts";
import { oneLine } from "../../../machines/one-line.ts";
import { Refusal } from "../../../machines/refusal.ts";
import { chooseBox, sourceAt } from "../../box/place-order.ts";
import type { BoxServices } from "../../box/services.ts";
import { findUnit, listUnits } from "../../box/unit-list.ts";
import { typedPath } from "../../link/project-folder.ts";
import type { boxCommands } from "../../protocol/commands/box.ts";
import { type Handlers, untilCancelled } from "../handler.ts";
import type { Net } from "../net.ts";
import { table, timeOfDay } from "../words.ts";
import { isUnattendedBox, keyOf } from "./orders.ts";

const [endedListed, endedKnown] = [20, 200];
const answerMs = 15_000;

const firstWords = (text: string): string => oneLine(text, 60).match(/^.{1,32}(?= |$)|^.{32}/u)?.[0] ?? "";

const resultWords = ({ branch, head, reason }: UnitView): string =>
  [head && `${branch} at ${head.slice(0, 10)}`, reason].filter(Boolean).join("; ");

function unitsText(views: (UnitView & { report?: string })[]): string {
  const rows = views.map((view) => {
    const { id, label, box, controller, state, since } = view;
    return [id, label, `on ${box.name}`, `for ${controller.name}`, state, timeOfDay(since), resultWords(view)];
  });
  const reports = views.flatMap(({ report }) => report || []);
  return [table(rows) || "No units. Send one with: sb link dispatch <request>", ...reports].join("\n\n");
}

export function boxHandlers(net: Net, services: BoxServices): Handlers<typeof boxCommands> {
  const { runtime, environments, mail } = net.core;
  const { teams, overview } = net.link;
  const { units, dispatches, adverts, post } = services;
  const find = (who: string): UnitView => findUnit(listUnits(services, endedKnown), who);

  /** A box's advert changes the list without any commit here, and the link's overview follows both. */
  function settled(id: string, fits: (view: UnitView) => boolean, cancelled: AbortSignal): Promise<UnitView> {
    return new Promise((resolve) => {
      const signal = AbortSignal.any([cancelled, AbortSignal.timeout(answerMs)]);
      let view = find(id);
      const look = (): void => {
        view = listUnits(services, endedKnown).find((one) => one.id === id) ?? view;
        if (!fits(view) && !signal.aborted) return;
        stop();
        signal.removeEventListener("abort", look);
        resolve(view);
      };
      const stop = overview.onChange(look);
      signal.addEventListener("abort", look);
      look();
    });
  }

  return {
    "link.dispatch": {
      async run({ input, caller, signal, finish }) {
        const { request } = input;
        const facts = { isUnattended: isUnattendedBox(net, caller) };
        const run = caller.role === "tower" ? net.tower.runs.permit(caller.actor, { type: "dispatch", facts }) : null;
        mail.checkSize(request);
        if (request.length > longestText)
          throw new Refusal("message-too-large", "a request holds at most 128 KB. Commit the rest, and name the file.");
        const cwd = run ? folderOf(caller.workspace ?? "") : typedPath(input.repo ?? ".", caller.cwd);
        const env = environments.of(caller.workspace ?? cwd);
        const { team, main, ...source } = await sourceAt(teams, cwd, input, env, signal);
        // Whoever gave up on a slow remote will send it again.
        if (signal.aborted) throw new Refusal("cancelled", "the dispatch was cancelled, and nothing was sent.");
        const asker = run?.context.desk ?? null;
        const { id } = finish(() => {
          const key = asker && keyOf(asker, input, source);
          const earlier = dispatches.withKey(key);
          if (earlier) return dispatches.viewOf(earlier);
          const box = chooseBox({ teams, adverts, dispatches }, team, input.device);
          const order = { ...source, id: newId("u"), label: plainName(input.label ?? firstWords(request), "unit") };
          const where = { team: team.id, box: box.device, boxName: box.name, repository: main };
          return dispatches.viewOf(dispatches.send({ order, ...where, asker, key }, request));
        });
        const view = await settled(id, ({ state }) => state !== "sent", signal);
        if (view.state !== "refused") return view;
        const reason = run && !dispatches.towerMayRead(view.box.device) ? "the boss's queue says why" : view.reason;
        throw new Refusal("refused", `${view.box.name} refused it: ${reason}.`);
      },
      text: ({ id, label, box, base, branch }, { caller }) =>
        `Sent ${label} (${id}) to ${box.name}, from ${base.slice(0, 10)}. Its result comes back as ${branch}. ${caller.role === "tower" ? "Its outcome wakes you: do not wait." : "See: sb link units"}`,
    },
    "link.units": {
      run({ input }) {
        if (!input.unit) return listUnits(services, endedListed);
        const view = find(input.unit);
        const own = units.of(view.id);
        return [{ ...view, report: own ? units.reportOf(own) : dispatches.reportOf(view.id) }];
      },
      text: unitsText,
    },
    "link.units.watch": {
      run: ({ send, signal }) =>
        untilCancelled(
          signal,
          overview.follow(() => listUnits(services, endedListed), send),
        ),
    },
    "link.stop": {
      async run({ input, signal, finish }) {
        const { id } = finish(() => {
          const view = find(input.unit);
          if (hasEnded(view.state)) return view;
          if (units.of(view.id)) units.stop(view.id, "somebody on the box");
          else if (dispatches.get(view.id)) runtime.ask(dispatchChart, view.id, { type: "stop" });
          else post.send("stop", { team: view.team, device: view.box.device }, { unit: view.id });
          return view;
        });
        return settled(id, ({ state }) => hasEnded(state), signal);
      },
      text: (view) =>
        hasEnded(view.state)
          ? outcomeText(view)
          : `${view.label} is still ${view.state}. ${view.box.name} stops it as soon as it hears. See: sb link units`,
    },
  };
}
