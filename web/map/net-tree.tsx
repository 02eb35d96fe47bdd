import { useSelector } from "@xstate/store-preact";
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { usePlaced } from "../net/positions.ts";
import { kindOf } from "../net/status.ts";
import { shownName } from "../net/workspace-names.ts";
import { hrefOf, useRoute } from "../shell/route.ts";
import { Icon } from "../ui/icon.tsx";
import { memo } from "../ui/memo.ts";
import { StatusMark } from "../ui/status.tsx";
import { useTurn } from "../ui/use-turn.ts";
import { actorsOf, type Member, shapeOf } from "./net-shape.ts";
import { seats } from "./seats.ts";

/** A base that is first seen in a larger net than this starts folded. */
const openRows = 30;

const TreeRow = memo(({ actor: seated, depth, panel, isCurrent }: Member & { panel?: string; isCurrent: boolean }) => {
  const actor = usePlaced(seated.id) ?? seated;
  const { tone, word } = actor;
  const href = hrefOf("actor", actor.id, ...(panel ? [panel] : []));
  const kind = kindOf(actor);
  return (
    <a class="nav-link tree-row" data-depth={depth} href={href} aria-current={isCurrent ? "page" : undefined}>
      <StatusMark tone={tone} label={word} />
      <span class="clip grow">{actor.name}</span>
      {kind !== actor.name && <small>{kind}</small>}
    </a>
  );
});

interface BaseButtonProps {
  id: string;
  name: string;
  isOpen: boolean;
  count: number;
  /** The state of an agent in it that needs the boss. */
  asking: string | undefined;
  onChoose(change: (chosen: Record<string, boolean>) => Record<string, boolean>): void;
}

const BaseButton = memo(({ id, name, isOpen, count, asking, onChoose }: BaseButtonProps) => (
  <button
    type="button"
    class="nav-link tree-base"
    aria-expanded={isOpen}
    onClick={() => onChoose((chosen) => ({ ...chosen, [id]: !isOpen }))}
  >
    <span class="clip">{name}</span>
    <Icon name={isOpen ? "down" : "right"} />
    {!isOpen && asking && <StatusMark tone="attention" label={asking} />}
    {!isOpen && <small>{count}</small>}
  </button>
));

/** The net in the sidebar. Going from one actor to the next keeps the panel. */
export function NetTree(): JSX.Element | null {
  const actors = useSelector(seats);
  const [view, who, panel] = useRoute();
  const [chosen, choose] = useState<Record<string, boolean>>({});
  const { head, bases } = shapeOf(actors.values());
  const current =
    view === "actor" ? (actors.get(who ?? "") ?? [...actors.values()].find(({ name }) => name === who)) : undefined;
  const row = ({ actor, depth }: Member): JSX.Element => (
    <TreeRow key={actor.id} actor={actor} depth={depth} panel={current && panel} isCurrent={actor === current} />
  );
  const opensItself = useRef(new Map<string, boolean>()).current;
  if (!useTurn(openRows)) return null;
  return (
    <div class="tree">
      {head && row({ actor: head, depth: 0 })}
      {bases.map((base) => {
        const agents = actorsOf(base);
        if (!opensItself.has(base.id)) opensItself.set(base.id, actors.size <= openRows);
        const isOpen = chosen[base.id] ?? (opensItself.get(base.id) || current?.workspace === base.id);
        const asking = agents.find(({ tone }) => tone === "attention");
        return (
          <div key={base.id}>
            <BaseButton
              id={base.id}
              name={shownName(base.id)}
              isOpen={isOpen}
              count={agents.length}
              asking={asking?.word}
              onChoose={choose}
            />
            {isOpen && base.tower && row({ actor: base.tower, depth: 0 })}
            {isOpen && base.groups.flatMap(({ members }) => members.map(row))}
          </div>
        );
      })}
    </div>
  );
}
