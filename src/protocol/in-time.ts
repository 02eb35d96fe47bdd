const slices = 10;

/**
 * What another process answers, or undefined once it has had `ms`. The time is counted in slices, so a stall of this
 * process costs the other only one: a single timer would fire before the answer that came meanwhile is read.
 */
export function inTime<Answer>(ms: number, answer: Promise<Answer>): Promise<Answer | undefined> {
  const late = Promise.withResolvers<undefined>();
  let left = slices;
  const timer = setInterval(() => --left === 0 && late.resolve(undefined), ms / slices);
  return Promise.race([answer, late.promise]).finally(() => clearInterval(timer));
}
