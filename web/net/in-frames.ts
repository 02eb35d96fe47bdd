const longestRestMs = 100;
const due: (() => void)[] = [];
let isAsked = false;
let rest: ReturnType<typeof setTimeout> | undefined;

/**
 * A browser hands over about one message between two frames that follow each other closely, so a page that is slow to
 * draw would fall further and further behind. After a frame it therefore rests for a part of the time that it took.
 */
function drawDue(): void {
  clearTimeout(rest);
  rest = undefined;
  if (isAsked || due.length === 0) return;
  isAsked = true;
  requestAnimationFrame(() => {
    const start = performance.now();
    isAsked = false;
    rest = setTimeout(() => {
      rest = setTimeout(drawDue, Math.min((performance.now() - start) / 2, longestRestMs));
    });
    for (const work of due.splice(0)) work();
  });
}

/** Runs `work` in the next frame that the page can afford. */
export function inNextFrame(work: () => void): void {
  due.push(work);
  if (rest === undefined) drawDue();
}

/**
 * Gathers a stream's items, and applies those of one frame together. `afresh` says that they begin with the first
 * item of a connection. An urgent item ends the page's rest. A hidden tab has no frames, so there each is applied as
 * it comes.
 */
export function inFrames<Item>(
  apply: (items: Item[], afresh: boolean) => void,
  isUrgent?: (item: Item) => boolean,
): (item: Item, isFirst: boolean) => void {
  let waiting: Item[] = [];
  let afresh = false;
  const flush = (): void => {
    const batch = [waiting, afresh] as const;
    [waiting, afresh] = [[], false];
    if (batch[0].length > 0) apply(...batch);
  };
  return (item, isFirst) => {
    if (isFirst) [waiting, afresh] = [[], true];
    waiting.push(item);
    if (document.hidden) return flush();
    // The first holds everything, so its reading, its rendering and its painting each get a task.
    if (isFirst) setTimeout(flush);
    else if (waiting.length === 1) inNextFrame(flush);
    if (isUrgent?.(item)) drawDue();
  };
}
