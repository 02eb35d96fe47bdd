interface Look {
  color?: string | undefined;
  background?: string | undefined;
  bold?: boolean;
  dim?: boolean;
  italic?: boolean;
  underline?: boolean;
  inverse?: boolean;
}

export type Span = Look & { text: string };

const plain: Look = {};

/** A style, any other control sequence, or a string such as a link's target. Only styles have an effect. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what a terminal's output is made of
const escapes = /\x1b\[([\d;:]{0,200})m|\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]_P^][^\x07\x1b]*(?:\x07|\x1b\\)?|[\0-\x1f]/;

const basicColors = [
  ...["#2b2e36", "#ff8d8a", "#5fce90", "#f3bd4e", "#8fa2ff", "#d79bf5", "#62cfdb", "#d5d7dc"],
  ...["#8a8f9b", "#ffaba9", "#8be3b0", "#ffd583", "#b1beff", "#e8bdff", "#93e4ec", "#ffffff"],
];

const switches: Readonly<Record<number, Look>> = {
  1: { bold: true },
  2: { dim: true },
  3: { italic: true },
  4: { underline: true },
  7: { inverse: true },
  22: { bold: false, dim: false },
  23: { italic: false },
  24: { underline: false },
  27: { inverse: false },
  39: { color: undefined },
  49: { background: undefined },
};

function indexedColor(index = 0): string | undefined {
  if (index < 16) return basicColors[index];
  const cube = [36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6).map((level) => level && 55 + level * 40);
  return `rgb(${(index < 232 ? cube : Array(3).fill(8 + (index - 232) * 10)).join(" ")})`;
}

function restyled(before: Look, parameters: string): Look {
  const groups = parameters.split(";").map((group) => group.split(":").map(Number));
  let look = before;
  const take = (count: number): number[] => groups.splice(0, count).flat();
  while (groups.length > 0) {
    const [code = 0, ...attached] = take(1);
    const layer = [3, 9].includes(Math.floor(code / 10)) ? "color" : "background";
    if (code === 38 || code === 48 || code === 58) {
      const [mode, ...given] = attached.length > 0 ? attached : take(groups[0]?.[0] === 5 ? 2 : 4);
      const color = mode === 5 ? indexedColor(given[0]) : `rgb(${given.slice(-3).join(" ")})`;
      if (code !== 58) look = { ...look, [layer]: color };
    } else if (/^(3|4|9|10)[0-7]$/.test(`${code}`))
      look = { ...look, [layer]: indexedColor((code % 10) + (code >= 90 ? 8 : 0)) };
    else look = code === 0 ? plain : { ...look, ...switches[code] };
  }
  return look;
}

/**
 * A host sends whole screens, so styles are all there is to emulate. xterm.js would need inline styles,
 * which the content security policy forbids.
 */
export function styledLines(screen: string): Span[][] {
  // A screen changes among the same few looks again and again.
  const known = new Map<Look, Map<string, Look>>();
  const after = (look: Look, parameters: string): Look => {
    const ways = known.get(look) ?? new Map<string, Look>();
    const next = ways.get(parameters) ?? restyled(look, parameters);
    known.set(look, ways.set(parameters, next));
    return next;
  };
  let look = plain;
  return screen.split("\n").map((line) => {
    const spans: Span[] = [];
    line.split(escapes).forEach((piece: string | undefined, index) => {
      if (index % 2 === 1) look = piece === undefined ? look : after(look, piece);
      else if (piece) spans.push({ text: piece, ...look });
    });
    return spans;
  });
}
