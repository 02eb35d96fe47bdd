import { useEffect, useRef, useState } from "preact/hooks";
import type { Envelope } from "../../machines/message.ts";
import type { Point } from "../../src/protocol/chart-drawing.ts";
import { onSent, partyOf } from "../net/mail-store.ts";
import { actorsNow } from "../net/net-store.ts";
import { memo } from "../ui/memo.ts";

interface Flight {
  id: string;
  path: string;
}

/** More at once would be noise. The sequence view has them all. */
const mostAtOnce = 6;
const flightMs = 1600;

/** Where an actor is on the map: at its mark, or at its base if it is folded away. */
function pointOf(map: Element, party: string): Point | undefined {
  const base = CSS.escape(actorsNow().get(party)?.workspace ?? "");
  const mark =
    map.querySelector(`[data-actor="${CSS.escape(party)}"] svg`) ?? map.querySelector(`[data-base="${base}"] svg`);
  if (!mark) return undefined;
  const [{ x, y, width, height }, origin] = [mark.getBoundingClientRect(), map.getBoundingClientRect()];
  return { x: x + width / 2 - origin.x, y: y + height / 2 - origin.y };
}

function flightOf(map: Element, { id, from, to }: Envelope): Flight[] {
  const [start, end] = [pointOf(map, partyOf(from)), pointOf(map, to)];
  if (!start || !end) return [];
  const isSideways = Math.abs(end.x - start.x) > Math.abs(end.y - start.y);
  const bend = isSideways
    ? `${(start.x + end.x) / 2} ${Math.max(0, Math.min(start.y, end.y) - 70)}`
    : `${Math.max(0, Math.min(start.x, end.x) - 50)} ${(start.y + end.y) / 2}`;
  return [{ id, path: `M${start.x} ${start.y}Q${bend} ${end.x} ${end.y}` }];
}

/** Messages, seen travelling from sender to receiver. It lies over its parent, the map. */
export const Flights = memo(() => {
  const layer = useRef<SVGSVGElement>(null);
  const [flights, setFlights] = useState<Flight[]>([]);
  useEffect(() => {
    let flying = 0;
    const launch = (sent: Envelope[]): void => {
      const map = layer.current?.parentElement;
      const added = map ? sent.slice(0, mostAtOnce - flying).flatMap((envelope) => flightOf(map, envelope)) : [];
      if (added.length === 0) return;
      flying += added.length;
      setFlights((held) => [...held, ...added]);
      setTimeout(() => {
        flying -= added.length;
        setFlights((held) => held.filter((flight) => !added.includes(flight)));
      }, flightMs);
    };
    // A frame later, when a receiver that has only just started is on the map.
    return onSent((sent) => document.hidden || requestAnimationFrame(() => launch(sent)));
  }, []);
  return (
    <svg ref={layer} class="flights" aria-hidden="true">
      {flights.map(({ id, path }) => (
        <g key={id} class="flight">
          <path d={path} />
          <circle r="5" style={{ offsetPath: `path("${path}")` }} />
        </g>
      ))}
    </svg>
  );
});
