import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Envelope } from "../../machines/message.ts";
import type { Point } from "../../src/protocol/chart-drawing.ts";
import { inNextFrame } from "../net/in-frames.ts";
import { onSent, partyOf } from "../net/mail-store.ts";
import { actorsNow } from "../net/net-store.ts";
import { memo } from "../ui/memo.ts";

interface Flight {
  id: string;
  /** A quadratic curve. */
  start: Point;
  bend: Point;
  end: Point;
}

/** More at once would be noise. The sequence view has them all. */
const mostAtOnce = 3;
const flightMs = 1600;
/** After a full sky it stays empty this long, so that a busy net does not keep the browser drawing without a pause. */
const calmMs = 3000;
const travelMs = 1200;
const travelSteps = 16;

/** Where an actor is on the map: at its mark, or at its base if it is folded away. */
function pointOf(map: Element, party: string): Point | undefined {
  const base = map.querySelector<HTMLElement>(`[data-base="${CSS.escape(actorsNow().get(party)?.workspace ?? "")}"]`);
  const mark = map.querySelector(`[data-actor="${CSS.escape(party)}"] :is(.mark, .icon)`) ?? base?.querySelector("svg");
  if (!mark) return undefined;
  // To measure inside a workspace that is out of sight would lay all of it out.
  if (base && mark.checkVisibility?.({ contentVisibilityAuto: true }) === false)
    return { x: base.offsetLeft, y: base.offsetTop };
  const [{ x, y, width, height }, origin] = [mark.getBoundingClientRect(), map.getBoundingClientRect()];
  return { x: x + width / 2 - origin.x, y: y + height / 2 - origin.y };
}

function flightOf(map: Element, { id, from, to }: Envelope): Flight[] {
  const [start, end] = [pointOf(map, partyOf(from)), pointOf(map, to)];
  if (!start || !end) return [];
  const isSideways = Math.abs(end.x - start.x) > Math.abs(end.y - start.y);
  const bend = isSideways
    ? { x: (start.x + end.x) / 2, y: Math.max(0, Math.min(start.y, end.y) - 70) }
    : { x: Math.max(0, Math.min(start.x, end.x) - 50), y: (start.y + end.y) / 2 };
  return [{ id, start, bend, end }];
}

/** Only opacity and transforms are animated, so that a flight is painted once and not in every frame. */
const FlightView = memo(({ start, bend, end }: Flight) => {
  const dot = useRef<HTMLSpanElement>(null);
  const placeAt = (part: number): { transform: string } => {
    const along = (axis: "x" | "y"): number =>
      (1 - part) ** 2 * start[axis] + 2 * part * (1 - part) * bend[axis] + part ** 2 * end[axis];
    return { transform: `translate(${along("x")}px, ${along("y")}px)` };
  };
  useLayoutEffect(() => {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const places = Array.from({ length: travelSteps + 1 }, (_, step) => placeAt(step / travelSteps));
    dot.current?.animate(places, { duration: travelMs, easing: "ease-in-out" });
  }, []);
  return (
    <>
      <svg class="flight" aria-hidden="true" style={{ left: `${start.x}px`, top: `${start.y}px` }}>
        <path d={`M0 0q${bend.x - start.x} ${bend.y - start.y} ${end.x - start.x} ${end.y - start.y}`} />
      </svg>
      <span ref={dot} class="flight-dot" style={placeAt(1)} />
    </>
  );
});

/** Messages, seen travelling from sender to receiver. It lies over its parent, the map. */
export const Flights = memo(() => {
  const layer = useRef<HTMLDivElement>(null);
  const [flights, setFlights] = useState<Flight[]>([]);
  useEffect(() => {
    let flying = 0;
    let calmUntil = 0;
    const launch = (sent: Envelope[]): void => {
      const map = layer.current?.parentElement;
      const added = map ? sent.slice(0, mostAtOnce - flying).flatMap((envelope) => flightOf(map, envelope)) : [];
      if (added.length === 0) return;
      flying += added.length;
      if (flying === mostAtOnce) calmUntil = performance.now() + flightMs + calmMs;
      setFlights((held) => [...held, ...added]);
      setTimeout(() => {
        flying -= added.length;
        setFlights((held) => held.filter((flight) => !added.includes(flight)));
      }, flightMs);
    };
    // A frame later, when a receiver that has only just started is on the map.
    return onSent((sent) => document.hidden || performance.now() < calmUntil || inNextFrame(() => launch(sent)));
  }, []);
  return (
    <div ref={layer} class="flights">
      {flights.map((flight) => (
        <FlightView key={flight.id} {...flight} />
      ))}
    </div>
  );
});
