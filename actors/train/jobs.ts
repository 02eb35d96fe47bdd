import { reasonOf } from "../../machines/refusal.ts";
import { carChart, dependentsOf } from "../../machines/train/car-chart.ts";
import { trainChart } from "../../machines/train/chart.ts";
import { carsToMerge, ticketsOf } from "../../machines/train/evidence.ts";
import { failureRateOf } from "../../machines/train/failure-rate.ts";
import type { Rules } from "../../machines/train/project.ts";
import type {
  CheckResult,
  LandingResult,
  Policy,
  RunningCheck,
  Ticket,
  TrainEvent,
} from "../../machines/train/types.ts";
import type { CheckView } from "../../machines/train/views.ts";
import type { Core } from "../core.ts";
import type { Announcer } from "./announcer.ts";
import type { Formation } from "./formation.ts";
import type { Car, Ledger } from "./ledger.ts";
import type { Cargo, Railway, Site } from "./ports.ts";
import type { Train } from "./yard.ts";

export interface JobParts {
  ledger: Ledger;
  formation: Formation;
  announcer: Announcer;
  railway: Railway;
}

export function siteOf({ environments }: Core, ledger: Ledger, { id, context }: Train): Site {
  const { repository, workspace } = context;
  const line = ledger.line(repository);
  const env = environments.of(line.workspace, workspace, repository);
  return { repository, workspace, rules: ledger.rules.get(id) ?? line.rules, env };
}

/** What a train's chart has done in the world. Each job may run twice, or after the train has moved on. */
export function runTrainJobs(core: Core, { ledger, formation, announcer, railway }: JobParts): void {
  const { runtime } = core;
  const site = (train: Train): Site => siteOf(core, ledger, train);
  const carOf = (id: string): Car => runtime.actors.of(carChart, id) as Car;
  const isAt = ({ context, active }: Train, turn: number, state: string): boolean =>
    context.turn === turn && active.has(state);
  const rounds = new Map<string, { turn: number; cancel: AbortController }>();

  function cargoOf({ id, alone }: Ticket, { squash }: Rules): Cargo {
    const { repository, branch, head, after, squashed, forks } = carOf(id).context;
    const ahead = after.flatMap((other) => ledger.cars.get(other) ?? []);
    const earlier = squashed.flatMap((old) => ledger.carsAt(repository, old).findLast(({ commit }) => commit) ?? []);
    return {
      id,
      branch,
      head,
      after,
      alone,
      note: ledger.cars.get(id)?.note ?? null,
      squashed: [...squashed, ...(squash ? ahead.map((car) => car.head) : [])],
      restsOn: [...forks, ...[...ahead, ...earlier].flatMap(({ commit }) => commit ?? [])],
    };
  }

  function policyOf(repository: string, rules: Rules, fingerprint: string): Policy {
    const { base, slots, pullRequest, deploy } = rules;
    const { record, cars, waryUntil = 0 } = ledger.line(repository);
    const retries = Math.max(rules.retries, cars < waryUntil ? 1 : 0);
    const isUnsettled = formation.trains(repository).some(({ active }) => active.has("deploying.unsettled"));
    const steps = deploy && {
      approve: deploy.approve || isUnsettled,
      verify: !!deploy.verify,
      rollback: !!deploy.rollback,
    };
    const failureRate = failureRateOf(record);
    return { base, fingerprint, slots, retries, pullRequest, failureRate, deploy: steps ?? null };
  }

  runtime.onJob(trainChart, "chain.build", async ({ turn }, train) => {
    if (!isAt(train, turn, "departed.building")) return undefined;
    const { repository, links, policy } = train.context;
    const { rules } = ledger.line(repository);
    const built = await railway.build(
      { ...site(train), rules },
      {
        cars: carsToMerge(train.context).map((car) => cargoOf(car, rules)),
        last: { links, fingerprint: policy.fingerprint },
        branchOf: (commit) => ledger.merges.get(commit),
      },
    );
    const { mark } = built;
    if ("hold" in built) return { type: "stuck" as const, turn, hold: built.hold, mark };
    return () => {
      const now = runtime.actors.of(trainChart, train.id);
      if (!now || !isAt(now, turn, "departed.building")) return;
      ledger.update(repository, () => ({ rules: built.rules }));
      ledger.rules.put(train.id, built.rules);
      const facts = { ...built.chain, mark, policy: policyOf(repository, built.rules, built.fingerprint) };
      runtime.tell(trainChart, train.id, { type: "built", turn, base: built.chain.base, facts });
    };
  });

  /** From the train alone, since the ledger may be trimmed while the train still waits for a result. */
  function recordOf({ id: train, context }: Train, { slot, commit, length, cuts, failures }: RunningCheck): CheckView {
    const { round, repository } = context;
    const id = `${train}-${round}-${slot}-${cuts + failures + 1}`;
    const branches = ticketsOf(context, length).map(({ branch }) => branch);
    const started = { outcome: "running", detail: "", startedAt: runtime.clock.now(), endedAt: null } as const;
    return { id, train, round, slot, commit, branches, log: railway.logPath(repository, id), ...started };
  }

  runtime.onEffect(trainChart, "check.run", ({ check }, train) => {
    const record = recordOf(train, check);
    ledger.checks.put(record.id, record, train.id);
  });

  runtime.onJob(trainChart, "check.run", async ({ turn, check }, train, again) => {
    if (!isAt(train, turn, "departed.checking")) return undefined;
    const record = recordOf(train, check);
    const { slot, commit, log } = record;
    const round = rounds.get(train.id) ?? { turn, cancel: new AbortController() };
    rounds.set(train.id, round);
    const cutShort = (detail: string): CheckResult & { tail: string } => ({
      outcome: "cutShort",
      detail,
      log,
      tail: "",
    });
    const { tail, ...result } = again
      ? cutShort("the server restarted")
      : await railway
          .check(site(train), { slot, commit, log }, round.cancel.signal)
          .catch((error: unknown) => ({ ...cutShort(reasonOf(error)), setback: "mishap" as const }));
    return () => {
      const started = ledger.checks.get(record.id) ?? record;
      if (started.outcome !== "running") return;
      ledger.checks.put(record.id, { ...started, ...result, endedAt: runtime.clock.now() }, train.id);
      if (tail) ledger.tails.put(log, tail);
      runtime.tell(trainChart, train.id, { type: "checked", turn, slot, ...result });
    };
  });

  runtime.onStep(trainChart, ({ before, actor: train }) => {
    if (!before?.active.has("departed.checking") || isAt(train, before.context.turn, "departed.checking")) return;
    for (const check of ledger.checks.list(train.id)) {
      if (check.outcome !== "running" || check.round !== before.context.round) continue;
      ledger.checks.put(check.id, { ...check, outcome: "cancelled", endedAt: runtime.clock.now() }, train.id);
    }
  });

  runtime.transaction.onCommit(() => {
    for (const [id, { turn, cancel }] of rounds) {
      const train = runtime.actors.of(trainChart, id);
      if (train && isAt(train, turn, "departed.checking")) continue;
      cancel.abort();
      rounds.delete(id);
    }
  });

  runtime.onEffect(trainChart, "check.flaked", (_, { context }) => ledger.noteFlake(context.repository));

  runtime.onJob(trainChart, "base.land", async ({ turn }, train, again) => {
    const { landing, links, repository } = train.context;
    if (!landing || !isAt(train, turn, "departed.landing")) return undefined;
    const inDoubt = again || train.context.inDoubt;
    const cars = landing.cars.map(carOf);
    const news: (() => void)[] = [];
    const result = await railway
      .land(site(train), {
        ...landing,
        train: train.id,
        branches: cars.map(({ context }) => context.branch),
        inDoubt,
        onPullRequest(url, comments) {
          news.push(() => {
            if (url !== train.context.pullRequest) runtime.tell(trainChart, train.id, { type: "proposed", url });
            announcer.passOn(cars, url, comments);
          });
        },
      })
      .catch((error: unknown): LandingResult => ({ type: "obstructed", reason: reasonOf(error), inDoubt: true }));
    return () => {
      for (const tell of news) tell();
      if (result.type === "landed") {
        for (const { car, commit } of links.slice(0, cars.length)) ledger.merges.put(commit, carOf(car).context.branch);
      }
      if (result.type === "stuck" && result.hold.cause === "protected")
        ledger.update(repository, () => ({ isProtected: true }));
      runtime.tell(trainChart, train.id, { ...result, turn } satisfies TrainEvent);
    };
  });

  runtime.onJob(trainChart, "base.look", async ({ turn }, train) => {
    const { rules } = ledger.line(train.context.repository);
    return { type: "looked" as const, turn, mark: await railway.mark({ ...site(train), rules }) };
  });

  runtime.onJob(trainChart, "train.clear", async (_, train) => {
    const { repository, landed, pullRequest } = train.context;
    // A dropped car stays pinned until its branch lands, since the pin may be all that is left of the work.
    const isObsolete = ({ id, branch }: { id: string; branch: string }): boolean =>
      landed.includes(branch) &&
      !runtime.actors.get(id)?.active.has("queued") &&
      runtime.actors.groupSize(dependentsOf(id)) === 0;
    const cars = ledger.cars.latest(1000, repository).filter(isObsolete);
    await railway
      .clear(site(train), { train: train.id, cars: cars.map(({ id }) => id), pullRequest })
      .catch((err: unknown) => runtime.log.warn({ err, train: train.id }, "a train's leftovers were not cleared"));
    return () => {
      ledger.rules.delete(train.id);
      ledger.trim();
    };
  });
}
