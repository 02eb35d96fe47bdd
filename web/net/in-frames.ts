const longestRestMs = 100;
const due: (() => void)[] = [];
let isBusy = false;

/**
 * A browser hands over about one message between two frames that follow each other closely, so a page that is slow to
 * draw would fall further and further behind. After a frame it therefore rests for a part of the time that it took.
 */
function drawDue(): void {
  isBusy = due.length > 0;
  if (!isBusy) return;
  requestAnimationFrame(() => {
    const start = performance.now();
    setTimeout(() => setTimeout(drawDue, Math.min((performance.now() - start) / 2, longestRestMs)));
    for (const work of due.splice(0)) work();
  });
}

/** Runs `work` in the next frame that the page can afford. */
export function inNextFrame(work: () => void): void {
  due.push(work);
  if (!isBusy) drawDue();
}

/**
 * Gathers a stream's items, and applies those of one frame together. `afresh` says that they begin with the first
 * item of a connection. A hidden tab has no frames, so there each is applied as it comes.
 */
export function inFrames<Item>(
  apply: (items: Item[], afresh: boolean) => void,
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
    if (document.hidden) flush();
    else if (waiting.length === 1) inNextFrame(flush);
  };
}
