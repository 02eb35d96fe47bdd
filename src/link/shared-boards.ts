import { relative } from "node:path";
import * as z from "zod";
import type { Board } from "../../actors/claims/board.ts";
import type { Subject } from "../../actors/core.ts";
import { worksIn } from "../../actors/link/in-project.ts";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import type { BoardLine } from "../../machines/claims/board-line.ts";
import { covers } from "../../machines/claims/resource.ts";
import { folderOf } from "../../machines/hosts/workspace.ts";
import type { SharedBase } from "../../machines/link/views.ts";
import { oneLine } from "../../machines/one-line.ts";
import { boardLineSchema } from "../protocol/commands/board.ts";
import type { Sightings } from "./sightings.ts";
import type { Team } from "./team.ts";
import type { Teams } from "./teams.ts";

const mostBases = 20;
const mostLines = 20;
/** A busy board is shown to teammates at most this often. */
const pauseMs = 100;

const basesSchema = z
  .array(
    z.object({
      folder: z.string().max(4096),
      tower: z.string().max(40).nullable(),
      lines: z.array(boardLineSchema.omit({ main: true, source: true })).max(mostLines),
    }),
  )
  .max(mostBases);

/** A teammate's text goes into lists and prompts, where a line break could pass for another entry. */
const flattened = ({ folder, tower, lines }: SharedBase): SharedBase => ({
  folder: oneLine(folder),
  tower: tower && oneLine(tower),
  lines: lines.map((line) => ({
    ...line,
    name: oneLine(line.name),
    duty: oneLine(line.duty),
    now: oneLine(line.now, 160),
    items: line.items.map((item) => oneLine(item, 160)),
  })),
});

export interface LocalBases {
  board: Board;
  /** Each open tower's state in a word, by workspace. */
  towers(): Map<string, string>;
  /** A box shows its mains only to those whom its policy names. */
  isBox(): boolean;
}

/** Shows each team the towers and board lines inside its project, and keeps what its members show. */
export class SharedBoards implements Subject {
  readonly #runtime: Runtime;
  readonly #teams: Teams;
  readonly #sightings: Sightings;
  readonly #local: LocalBases;
  readonly #show: (team: Team, device: string, bases: SharedBase[]) => void;
  readonly #theirs = new Map<string, SharedBase[]>();
  readonly #shown = new WeakMap<Team, string>();
  #isDue = false;

  constructor(runtime: Runtime, teams: Teams, sightings: Sightings, local: LocalBases) {
    this.#runtime = runtime;
    this.#teams = teams;
    this.#sightings = sightings;
    this.#local = local;
    this.#show = sightings.carry({
      name: "bases",
      schema: basesSchema,
      receive: (team, device, bases) => this.#theirs.set(`${team.id}/${device}`, bases.map(flattened)),
    });
    sightings.onArrival((team, device) => {
      this.#theirs.delete(`${team.id}/${device}`);
      this.#show(team, device, this.#ours(team));
    });
  }

  start(): void {
    this.#local.board.addSource((workspace) => this.#linesFor(workspace));
    this.#local.board.onChange(() => this.#showSoon());
    this.#runtime.transaction.onCommit(({ actors }) => {
      if (actors.some(({ about }) => about.position === "tower")) this.#showSoon();
    });
  }

  basesOf(team: Team, device: string): SharedBase[] {
    return this.#sightings.isOnline(team, device) ? (this.#theirs.get(`${team.id}/${device}`) ?? []) : [];
  }

  #showSoon(): void {
    if (this.#isDue || this.#teams.list().length === 0) return;
    this.#isDue = true;
    this.#runtime.clock.after(pauseMs, () => {
      this.#isDue = false;
      for (const team of this.#teams.list()) {
        const bases = this.#ours(team);
        if (this.#shown.get(team) === JSON.stringify(bases)) continue;
        this.#shown.set(team, JSON.stringify(bases));
        for (const device of team.others) this.#show(team, device, bases);
      }
    });
  }

  /** A line was scrubbed for its own workspace, which lies inside the project, so no outside path is left in it. */
  #ours(team: Team): SharedBase[] {
    if (this.#local.isBox()) return [];
    const towers = this.#local.towers();
    const own = this.#local.board.lines().filter(({ main }) => worksIn(this.#runtime.actors, main, team.folder));
    const lines = Map.groupBy(own, ({ workspace }) => workspace);
    const inside = [...new Set([...towers.keys(), ...lines.keys()])].filter((one) =>
      covers(team.folder, folderOf(one)),
    );
    return inside.slice(0, mostBases).map((workspace) => ({
      folder: relative(team.folder, folderOf(workspace)) || ".",
      tower: towers.get(workspace) ?? null,
      lines: (lines.get(workspace) ?? [])
        .slice(0, mostLines)
        .map(({ main: _main, workspace: _workspace, source: _source, ...shared }) => shared),
    }));
  }

  #linesFor(workspace: string | undefined): BoardLine[] {
    const teams = this.#teams.list().filter((team) => !workspace || covers(team.folder, folderOf(workspace)));
    return teams.flatMap((team) =>
      team.others.flatMap((device) =>
        this.basesOf(team, device)
          .flatMap(({ lines }) => lines)
          .map((line, index): BoardLine => {
            return {
              ...line,
              main: `${device}/${index}`,
              source: "auto",
              workspace: team.folder,
              device: team.nameOf(device),
            };
          }),
      ),
    );
  }
}
