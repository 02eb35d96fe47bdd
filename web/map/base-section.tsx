import { usePlaced } from "../net/positions.ts";
import { kindOf } from "../net/status.ts";
import { Lazy } from "../shell/lazy.tsx";
import { hrefOf } from "../shell/route.ts";
import type { Loader } from "../shell/view.ts";
import { Age } from "../ui/age.tsx";
import { Icon } from "../ui/icon.tsx";
import { memo } from "../ui/memo.ts";
import { StatusMark } from "../ui/status.tsx";
import { useTurn } from "../ui/use-turn.ts";
import { actorsOf, type Base, type Group, type Member, trainsGroup } from "./net-shape.ts";
import { Tally } from "./tally.tsx";

/** Parts a workspace from a group in the id of a fold. No folder has it in its name. */
export const groupMark = "\0";

export interface Folds {
  isFolded(id: string): boolean;
  toggle(id: string): void;
}

export const ActorNode = memo(({ actor: seated, depth }: Member) => {
  const actor = usePlaced(seated.id) ?? seated;
  const { tone, word } = actor;
  const kind = kindOf(actor);
  return (
    <a
      class="node"
      href={hrefOf("actor", actor.id)}
      data-actor={actor.id}
      data-depth={depth}
      data-tone={tone}
      data-position={actor.position}
      title={[`${kind}, ${word}`, actor.line].join("\n").trim()}
    >
      <StatusMark tone={tone} />
      <span class="node-name">
        <strong class="clip">{actor.name}</strong>
        {kind !== actor.name && <small>{kind}</small>}
      </span>
      <span class="node-state">{word}</span>
      <span class="node-task clip">{actor.line}</span>
      <Age since={actor.since} />
    </a>
  );
});

interface GroupProps {
  group: Group;
  isFolded: boolean;
  onToggle(): void;
}

const looksSame = (held: GroupProps, next: GroupProps): boolean =>
  held.isFolded === next.isFolded && held.group === next.group;

const GroupCard = memo(({ group: { id, title, members }, isFolded, onToggle }: GroupProps) => {
  if (!useTurn(members.length + 1)) return null;
  return (
    <div class="group">
      <button type="button" class="group-head" aria-expanded={!isFolded} onClick={onToggle}>
        <Icon name={id === trainsGroup ? "train" : "terminal"} />
        <span class="clip grow">{title}</span>
        {members.length > 1 && <span class="group-count">{members.length}</span>}
        <Icon name={isFolded ? "right" : "down"} />
      </button>
      {isFolded ? (
        <Tally actors={members.map(({ actor }) => actor)} />
      ) : (
        members.map((member) => <ActorNode key={member.actor.id} {...member} />)
      )}
    </div>
  );
}, looksSame);

const loadRuns: Loader<{ tower: string }> = () => import("../operate/tower-runs.tsx");

/** Its head is about as much work as this many rows. */
const baseWeight = 4;

export const BaseSection = memo(({ base, name, folds }: { base: Base; name: string; folds: Folds }) => {
  const isFolded = folds.isFolded(base.id);
  if (!useTurn(baseWeight)) return null;
  return (
    <section class="base" data-base={base.id} data-folded={isFolded}>
      <div class="base-head">
        <h2>
          <button type="button" title={base.id} aria-expanded={!isFolded} onClick={() => folds.toggle(base.id)}>
            <Icon name={(base.tower ?? base.groups[0]?.members[0]?.actor)?.box ? "cpu" : "folder"} />
            <span class="clip">{name}</span>
            <Icon name={isFolded ? "right" : "down"} />
          </button>
        </h2>
        {base.tower && <ActorNode actor={base.tower} depth={0} />}
        <Tally actors={actorsOf(base)} />
      </div>
      {!isFolded && (
        <div class="groups">
          {base.groups.map((group) => (
            <GroupCard
              key={group.id}
              group={group}
              isFolded={folds.isFolded(base.id + groupMark + group.id)}
              onToggle={() => folds.toggle(base.id + groupMark + group.id)}
            />
          ))}
        </div>
      )}
      {!isFolded && base.tower?.box && <Lazy load={loadRuns} props={{ tower: base.tower.id }} />}
    </section>
  );
});
