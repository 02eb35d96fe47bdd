import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { ActorView } from "../../machines/actor-view.ts";
import { isWithin } from "../../src/protocol/chart-drawing.ts";
import type { ActorDetails } from "../../src/protocol/commands/actor.ts";
import { act } from "../net/commands.ts";
import { inWords } from "../net/status.ts";
import { Button } from "../ui/button.tsx";
import { transitionsOf, useDrawing } from "./use-drawing.ts";

/** The boss's events that an actor's chart would take, in its present states. */
export function BossEvents({ actor, details }: { actor: ActorView; details: ActorDetails }): JSX.Element | null {
  const active = transitionsOf(useDrawing(actor.chart)).filter(({ source }) =>
    actor.states.some((path) => isWithin(path, source)),
  );
  const isTaken = (name: string): boolean => {
    const own = active.filter(({ event }) => event === name);
    const innermost = own.filter(
      ({ source }) => !own.some((it) => it.source !== source && isWithin(it.source, source)),
    );
    return innermost.some(({ refusal }) => !refusal);
  };
  const [isOpen, setOpen] = useState(false);
  const held = actor.health === "held" ? { release: "Let it take events again" } : {};
  const events = Object.entries({ ...held, ...details.bossEvents }).filter(([name]) => name in held || isTaken(name));
  if (events.length === 0) return null;
  return (
    <>
      <span class="narrow-only">
        <Button quiet icon="bolt" label="Send it an event" pressed={isOpen} onClick={() => setOpen(!isOpen)} />
      </span>
      <div class="boss-events" data-open={isOpen}>
        {events.map(([event, help]) => (
          <Button key={event} title={help} onClick={() => act("actor.send", { who: actor.id, event })}>
            {inWords(event)}
          </Button>
        ))}
      </div>
    </>
  );
}
