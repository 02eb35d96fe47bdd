/** How far some agents have come with their work, at one of the messages between them. */
export interface Headway {
  landedCars: number;
  openTodos: number;
}

/**
 * Only what a loop cannot keep up counts: a car that passed its check, or a plan that gets shorter. A loop can commit at
 * each lap, and it can finish a todo that it makes for each message, so the open todos are compared at their fewest.
 */
export function madeHeadway(inOrder: readonly Headway[]): boolean {
  const fewestOpen = (some: readonly Headway[]): number => Math.min(...some.map(({ openTodos }) => openTodos));
  const half = Math.ceil(inOrder.length / 2);
  const hasLanded = (inOrder.at(-1)?.landedCars ?? 0) > (inOrder[0]?.landedCars ?? 0);
  return hasLanded || fewestOpen(inOrder.slice(half)) < fewestOpen(inOrder.slice(0, half));
}
