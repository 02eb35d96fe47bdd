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
    else if (waiting.length === 1) requestAnimationFrame(flush);
  };
}
