import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Box, Point, Size } from "../../src/protocol/chart-drawing.ts";
import { Button } from "../ui/button.tsx";
import { useTurn } from "../ui/use-turn.ts";

type Camera = Point & { scale: number };

const margin = 16;
/** A drawing has a frame to itself. */
const drawingWeight = 100;
/** A drawing that would be smaller than this opens on its point of interest, not whole. */
const readableScale = 0.5;
const arrowKeys: Readonly<Record<string, Point>> = {
  ArrowLeft: { x: 60, y: 0 },
  ArrowRight: { x: -60, y: 0 },
  ArrowUp: { x: 0, y: 60 },
  ArrowDown: { x: 0, y: -60 },
};

const fittingScale = (content: Size, room: Size): number =>
  Math.min(1.15, (room.width - 2 * margin) / content.width, (room.height - 2 * margin) / content.height);

/** Centres on a box, but shows no more emptiness than it must. */
function aim(content: Size, room: Size, scale: number, at: Box | undefined): Camera {
  const offset = (whole: number, visible: number, middle: number): number =>
    whole * scale <= visible - 2 * margin + 1
      ? (visible - whole * scale) / 2
      : Math.min(margin, Math.max(visible - margin - whole * scale, visible / 2 - middle * scale));
  const x = offset(content.width, room.width, at ? at.x + at.width / 2 : 0);
  return { scale, x, y: offset(content.height, room.height, at ? at.y + at.height / 2 : 0) };
}

interface CanvasProps {
  label: string;
  content: Size;
  /** Kept in sight, until the user moves the drawing. */
  interest?: Box | undefined;
  /** More buttons, beside those for zooming. */
  tools?: ComponentChildren;
  children: ComponentChildren;
}

/** Pans by dragging, scrolling or the arrow keys; zooms by pinching, Ctrl and the wheel, or + and −. */
export function Canvas({ label, content, interest, tools, children }: CanvasProps): JSX.Element {
  const frame = useRef<HTMLElement>(null);
  const pointers = useRef(new Map<number, Point>()).current;
  const hasTurn = useTurn(drawingWeight);
  const [room, setRoom] = useState<Size>();
  const [chosen, choose] = useState<Camera>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setRoom(entry?.contentRect));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => choose(undefined), [content]);
  const fitting = room ? fittingScale(content, room) : 1;
  const automatic = aim(content, room ?? content, fitting < readableScale ? 0.8 : fitting, interest);
  const camera = chosen ?? automatic;

  const pan = (by: Point): void => choose(({ x, y, scale } = automatic) => ({ scale, x: x + by.x, y: y + by.y }));
  const zoom = (factor: number, around?: Point): void => {
    const { left = 0, top = 0, width = 0, height = 0 } = frame.current?.getBoundingClientRect() ?? {};
    const [atX, atY] = around ? [around.x - left, around.y - top] : [width / 2, height / 2];
    choose(({ x, y, scale } = automatic) => {
      const ratio = Math.min(3, Math.max(0.1, scale * factor)) / scale;
      return { scale: scale * ratio, x: atX - (atX - x) * ratio, y: atY - (atY - y) * ratio };
    });
  };
  const fit = (): void => choose(fitting < readableScale && room ? aim(content, room, fitting, undefined) : undefined);
  const onPointerMove = ({ pointerId, clientX: x, clientY: y }: PointerEvent): void => {
    const last = pointers.get(pointerId);
    if (!last) return;
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    pointers.set(pointerId, { x, y });
    if (!other) pan({ x: x - last.x, y: y - last.y });
    else zoom(Math.hypot(x - other.x, y - other.y) / (Math.hypot(last.x - other.x, last.y - other.y) || 1), other);
  };
  const onWheel = (event: WheelEvent): void => {
    event.preventDefault();
    const { ctrlKey, metaKey, deltaX, deltaY, clientX: x, clientY: y } = event;
    if (ctrlKey || metaKey) zoom(Math.exp(-Math.max(-25, Math.min(25, deltaY)) / 100), { x, y });
    else pan({ x: -deltaX, y: -deltaY });
  };
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    if (arrowKeys[key]) pan(arrowKeys[key]);
    else if (key === "0") fit();
    else if ("+=-".includes(key)) zoom(key === "-" ? 0.8 : 1.25);
  };
  return (
    <div class="canvas">
      <section
        ref={frame}
        class="canvas-frame"
        aria-label={label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it is panned and zoomed by keys
        tabIndex={0}
        onPointerDown={({ pointerId, clientX: x, clientY: y, currentTarget }) => {
          currentTarget.setPointerCapture(pointerId);
          pointers.set(pointerId, { x, y });
        }}
        onPointerMove={onPointerMove}
        onPointerUp={({ pointerId }) => pointers.delete(pointerId)}
        onPointerCancel={({ pointerId }) => pointers.delete(pointerId)}
        onDblClick={({ clientX: x, clientY: y }) => zoom(1.6, { x, y })}
        onWheel={onWheel}
        onKeyDown={onKeyDown}
      >
        {room && hasTurn && (
          <div
            class="canvas-content"
            data-follows={!chosen}
            style={{ translate: `${camera.x}px ${camera.y}px`, scale: `${camera.scale}` }}
          >
            {children}
          </div>
        )}
      </section>
      <div class="canvas-tools">
        {tools}
        <Button quiet icon="minus" label="Zoom out" onClick={() => zoom(0.8)} />
        <Button quiet icon="plus" label="Zoom in" onClick={() => zoom(1.25)} />
        <Button quiet icon="fit" label="Fit" onClick={fit} />
      </div>
    </div>
  );
}
