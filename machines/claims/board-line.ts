import { isOpen, type Todo } from "../session/todos.ts";
import { scrub } from "./scrub.ts";

export const maxItems = 8;

export interface BoardText {
  now: string;
  /** What else is open. */
  items: string[];
}

/** What a main's own state says about its work. */
export interface Summary extends BoardText {
  name: string;
  duty: string;
  workspace: string;
  done: number;
  total: number;
}

export interface BoardLine extends Summary {
  /** The main's id. */
  main: string;
  source: "auto" | "manual";
  state: "current" | "stale" | "ended";
  updatedAt: number;
  /** The teammate's computer that it came from. */
  device?: string | undefined;
}

export const scrubText = ({ now, items }: BoardText, workspace: string): BoardText => ({
  now: scrub(now, workspace),
  items: items.slice(0, maxItems).map((item) => scrub(item, workspace)),
});

/** The todo in progress, else the first open one, else `otherwise`. */
export function textFromTodos(todos: readonly Todo[], otherwise: string): BoardText {
  const open = todos.filter(isOpen);
  const current = open.find(({ status }) => status === "in_progress") ?? open[0];
  return {
    now: current?.subject ?? (todos.length > 0 ? "All todos are done" : otherwise),
    items: open.filter((todo) => todo !== current).map(({ subject }) => subject),
  };
}
