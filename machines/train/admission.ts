import { Refusal } from "../refusal.ts";
import { short } from "./texts.ts";
import type { CarState } from "./views.ts";

/** The commits that the base lacks, and at their edge the base's own, which have no `parents`. */
export type History = ReadonlyMap<string, { tree: string; parents: readonly string[] | null }>;

interface KnownCar {
  id: string;
  branch: string;
  head: string;
  state: CarState;
  after: readonly string[];
}

export interface Application {
  base: string;
  history: History;
  candidates: readonly { id: string; branch: string; head: string }[];
  /** Branches, as the caller named them. */
  after: readonly string[];
  replaces: readonly string[];
  queue: readonly KnownCar[];
  /** Every car that there has been at a commit. */
  carsAt(head: string): readonly KnownCar[];
  hasLanded(branch: string): boolean;
}

export interface Admission {
  cars: { id: string; branch: string; head: string; after: string[]; squashed: string[]; forks: string[] }[];
  /** Queued cars that a newer commit of their branch takes the place of. */
  superseded: { car: string; by: string }[];
  /** Queued cars that have come to depend on others. */
  rewired: { car: string; after: string[] }[];
}

function reach(history: History, head: string, stopsAt: (commit: string) => boolean = () => false): Set<string> {
  const reached = new Set([head]);
  for (const commit of reached) {
    if (!stopsAt(commit)) for (const parent of history.get(commit)?.parents ?? []) reached.add(parent);
  }
  return reached;
}

function isCyclic(after: ReadonlyMap<string, readonly string[]>): boolean {
  const open = new Map<string, boolean>();
  const leadsBack = (id: string): boolean => {
    if (!open.has(id)) {
      open.set(id, true);
      open.set(id, (after.get(id) ?? []).some(leadsBack));
    }
    return Boolean(open.get(id));
  };
  return [...after.keys()].some(leadsBack);
}

/** Works out what each new car depends on, or refuses them all, naming each that is at fault. */
export function admit(application: Application): Admission {
  const { base, history, candidates, queue, replaces, carsAt } = application;
  const successorOf = (car: KnownCar): string | undefined => candidates.find(({ branch }) => branch === car.branch)?.id;
  const staying = queue.filter((car) => !successorOf(car));
  const all = [...staying, ...candidates];
  const reaches = new Map(all.map(({ id, head }) => [id, reach(history, head)]));
  const holds = (id: string, commit: string): boolean => Boolean(reaches.get(id)?.has(commit));
  const isNew = (commit: string): boolean => Boolean(history.get(commit)?.parents);
  const forksOf = (id: string): string[] => [...(reaches.get(id) ?? [])].filter((commit) => !isNew(commit));
  const landedAt = (commit: string): boolean => carsAt(commit).some(({ state }) => state === "landed");

  function faultOf({ id, branch, head }: Application["candidates"][number]): string | null {
    if (landedAt(head)) return `${branch} has already landed, at ${short(head)}`;
    if (!isNew(head)) return `${branch} is empty or has already landed: it has no commit that ${base} lacks`;
    if (queue.some((car) => car.branch === branch && car.head === head)) return `${branch} is already queued`;
    const forks = forksOf(id);
    if (forks.length === 0) return `${branch} shares no history with ${base}, or a shallow clone lacks it`;
    if (forks.length === 1 && history.get(forks[0] ?? "")?.tree === history.get(head)?.tree) {
      return `${branch} is empty: its commits change nothing`;
    }
    // What lies behind another car's head is that car's to answer for.
    const isAnswered = (commit: string): boolean =>
      landedAt(commit) || all.some((other) => other.id !== id && other.head === commit);
    const refused = [...reach(history, head, isAnswered)]
      .filter((commit) => isNew(commit) && !isAnswered(commit))
      .flatMap(carsAt)
      .find((car) => car.branch !== branch && !replaces.includes(car.branch));
    if (!refused) return null;
    const remedy = `Rebase it without them, or carry them on purpose: sb train add --replaces ${refused.branch}`;
    return `${branch} contains the commits of ${refused.branch}, which was ${refused.state === "dropped" ? "dropped" : "withdrawn"}. ${remedy}`;
  }

  const unknown = application.after.filter(
    (name) => !all.some(({ branch }) => branch === name) && !application.hasLanded(name),
  );
  const faults = [
    ...candidates.flatMap((car) => faultOf(car) ?? []),
    ...unknown.map((name) => `${name} is not queued`),
  ];
  if (faults.length > 0) throw new Refusal("unfit-car", `${faults.join(". ")}. Nothing was queued.`);

  // Of two cars at one commit, the later depends on the earlier.
  const contained = (car: (typeof all)[number], place: number): string[] =>
    all
      .filter(({ head }, index) => isNew(head) && holds(car.id, head) && (head !== car.head || index < place))
      .map(({ id }) => id);
  const named = all.filter(({ branch }) => application.after.includes(branch)).map(({ id }) => id);
  const superseded = queue.flatMap((car) => {
    const by = successorOf(car);
    return by ? { car: car.id, by, head: car.head } : [];
  });
  /** A dependency passes to its successor, unless that has shed commits which the dependent still holds. */
  const passOn = (dependent: KnownCar, id: string): string[] => {
    const old = superseded.find(({ car }) => car === id);
    if (!old || (holds(dependent.id, old.head) && !holds(old.by, old.head))) return [id];
    return holds(old.by, dependent.head) ? [] : [old.by];
  };
  const after = new Map(
    all.map((car, place): [string, string[]] => {
      const known = staying[place];
      const stated = known ? known.after.flatMap((id) => passOn(known, id)) : named.filter((id) => id !== car.id);
      return [car.id, [...new Set([...stated, ...contained(car, place)])]];
    }),
  );
  if (isCyclic(after)) {
    throw new Refusal("car-cycle", "these cars would wait for each other. A car rides after those that it contains.");
  }
  return {
    cars: candidates.map((car) => ({
      ...car,
      after: after.get(car.id) ?? [],
      squashed: [...(reaches.get(car.id) ?? [])].filter((commit) => isNew(commit) && landedAt(commit)),
      forks: forksOf(car.id),
    })),
    superseded,
    rewired: staying.flatMap(({ id, after: before }) => {
      const now = after.get(id) ?? [];
      return now.join() === before.join() ? [] : { car: id, after: now };
    }),
  };
}
