import type { JSX } from "preact";

const ring = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2";

/** Strokes on a grid of 16. */
const paths = {
  alert: "M8 2.5 14 13H2zM8 6.5v3M8 11.2v.1",
  archive: "M2 3h12v3H2zM3 6v7h10V6M6.5 8.5h3",
  attach: "m13 7.5-5 5a3.2 3.2 0 0 1-4.5-4.5l5-5a2.1 2.1 0 0 1 3 3l-5 5a1 1 0 0 1-1.5-1.5l4.5-4.5",
  bell: "M4 11V7a4 4 0 0 1 8 0v4l1 1H3zM7 14h2",
  board: "M2.5 2.5h11v11h-11zM6.2 2.5v11M9.8 2.5v7",
  bolt: "M9 2 3.5 9H8l-1 5 5.5-7H8z",
  book: "M3 12.5v-9A1.5 1.5 0 0 1 4.5 2H13v9H4.5a1.5 1.5 0 0 0 0 3H13",
  branch: "M4.5 2v8.5m0 0a1.7 1.7 0 1 0 .1 0M11.5 6a1.7 1.7 0 1 0-.1 0c0 3-4 2.5-6.5 4",
  chart: "M2 2.5h5v4H2zM9 9.5h5v4H9zM4.5 6.5v5H9",
  chat: "M2.5 3h11v8H7l-3 2.5V11H2.5z",
  check: "m3 8.5 3.2 3L13 4.5",
  clock: `${ring}M8 5v3.2l2 1.3`,
  close: "m4 4 8 8M12 4l-8 8",
  coin: `${ring}M9.8 6.2C9 5.2 6.2 5.3 6.2 6.8S9.8 7.7 9.8 9.2 7 10.8 6.2 9.8M8 4.3v1M8 10.7v1`,
  cpu: "M4 4h8v8H4zM6.5 2v2M9.5 2v2M6.5 12v2M9.5 12v2M2 6.5h2M2 9.5h2M12 6.5h2M12 9.5h2",
  down: "m4.5 6.2 3.5 3.6 3.5-3.6",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  fold: "m5 2.5 3 3 3-3M5 13.5l3-3 3 3M3 8h10",
  folder: "M2 3.5h4l1.5 2H14V13H2z",
  head: "M8 7v7M5.5 14h5M5.5 8.5a3.5 3.5 0 0 1 0-5M10.5 3.5a3.5 3.5 0 0 1 0 5M3.3 10a6 6 0 0 1 0-8M12.7 2a6 6 0 0 1 0 8M8 6v.1",
  inbox: "M2 9l2-6h8l2 6v4H2zM2 9h3.5l1 1.5h3l1-1.5H14",
  keys: "M1.5 4h13v8h-13zM4.5 6.7h.1M8 6.7h.1M11.5 6.7h.1M5.5 9.5h5",
  left: "M9.8 4.5 6.2 8l3.6 3.5",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  map: "M6 2h4v3.5H6zM1.5 10.5h4V14h-4zM10.5 10.5h4V14h-4zM8 5.5V8M3.5 10.5V8h9v2.5",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  minus: "M3.5 8h9",
  moon: "M13.5 9.5a5.8 5.8 0 1 1-7-7 5 5 0 0 0 7 7",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  people:
    "M6 7.5a2.3 2.3 0 1 0-.1 0M1.5 13.5c.5-4.5 8.5-4.5 9 0M10.5 3a2.3 2.3 0 0 1 0 4.4M12.3 10c1.2.6 2 1.8 2.2 3.5",
  person: "M8 7.8a2.6 2.6 0 1 0-.1 0M3 14c.5-5 9.5-5 10 0",
  phone: "M4.5 1.5h7v13h-7zM7.3 12.2h1.4",
  play: "M4.5 3v10l8-5z",
  plus: "M8 3.5v9M3.5 8h9",
  refused: `${ring}M3.8 3.8l8.4 8.4`,
  right: "M6.2 4.5 9.8 8l-3.6 3.5",
  search: "M7 2.5a4.5 4.5 0 1 0 .1 0M10.3 10.3l3.2 3.2",
  send: "M8 13V3M3.5 7.5 8 3l4.5 4.5",
  sequence: "M3 2v12M13 2v12M3 5.5h7.5l-2-2M13 10.5H5.5l2 2",
  settings: "M2 4.5h6M11 4.5h3M2 11.5h3M8 11.5h6M9.5 3a1.5 1.5 0 1 0 .1 0M6.5 10a1.5 1.5 0 1 0 .1 0",
  stop: "M4 4h8v8H4z",
  terminal: "M2 3h12v10H2zM4.8 6.2 6.8 8l-2 1.8M8.5 10h2.5",
  theme: `${ring}v12M8 5h3M8 8h4M8 11h3`,
  tower: "M3.5 3.5h9L11 7.5H5zM6.3 7.5 5.5 14M9.7 7.5l.8 6.5M4 14h8M8 1.5v2",
  train: "M4 2h8l.5 1v8l-1 1h-7l-1-1V3zM3.5 7h9M6 9.6h.1M10 9.6h.1M5.5 12l-1 2.2M10.5 12l1 2.2",
  unfold: "m5 5 3-3 3 3M5 11l3 3 3-3M3 8h10",
  trash: "M3 4.5h10M6 4.5v-2h4v2M4.3 4.5l.7 9h6l.7-9",
};

export type IconName = keyof typeof paths;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
