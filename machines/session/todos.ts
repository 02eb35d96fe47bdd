export const graphs = ["single-loop", "fan-out/fan-in", "orchestrator-worker"] as const;
export type Graph = (typeof graphs)[number];

export const todoStatuses = ["pending", "in_progress", "completed"] as const;
export const maxTodos = 200;

export interface Todo {
  id: number;
  subject: string;
  description?: string | undefined;
  status: (typeof todoStatuses)[number];
  owner?: string | undefined;
  blockedBy: number[];
  metadata: Record<string, unknown>;
}

type TodoFields = Partial<Omit<Todo, "id">>;

export type TodoChange =
  | { action: "create"; fields: TodoFields & { subject: string } }
  | { action: "update"; id: number; fields: TodoFields }
  | { action: "delete"; id: number }
  | { action: "clear" }
  /** The list as another package's `todo` tool keeps it. */
  | { action: "replace"; todos: Todo[] };

export interface Plan {
  todos: Todo[];
  nextTodo: number;
}

const graphSpellings: Readonly<Record<string, Graph>> = {
  singleloop: "single-loop",
  fanout: "fan-out/fan-in",
  fanoutfanin: "fan-out/fan-in",
  fanoutin: "fan-out/fan-in",
  orchestratorworker: "orchestrator-worker",
  orchestratorworkers: "orchestrator-worker",
};

export function graphOf(todo: Todo): Graph | null {
  const named = Object.entries(todo.metadata).find(([key]) => key.toLowerCase() === "graph")?.[1];
  if (typeof named !== "string") return null;
  const letters = named.toLowerCase().replaceAll(/[^a-z]/g, "");
  return Object.hasOwn(graphSpellings, letters) ? (graphSpellings[letters] ?? null) : null;
}

export const isOpen = (todo: Todo): boolean => todo.status !== "completed";

export const namesGraph = (todos: readonly Todo[]): boolean => todos.some((todo) => isOpen(todo) && graphOf(todo));

export function applyChange({ todos, nextTodo }: Plan, change: TodoChange): Plan {
  switch (change.action) {
    case "create": {
      const created: Todo = { id: nextTodo, status: "pending", blockedBy: [], metadata: {}, ...change.fields };
      return { todos: [...todos, created], nextTodo: nextTodo + 1 };
    }
    case "update": {
      const update = (todo: Todo): Todo => ({
        ...todo,
        ...change.fields,
        metadata: { ...todo.metadata, ...change.fields.metadata },
      });
      return { todos: todos.map((todo) => (todo.id === change.id ? update(todo) : todo)), nextTodo };
    }
    case "delete": {
      const release = (todo: Todo): Todo => ({ ...todo, blockedBy: todo.blockedBy.filter((id) => id !== change.id) });
      return { todos: todos.filter((todo) => todo.id !== change.id).map(release), nextTodo };
    }
    case "clear":
      return { todos: [], nextTodo: 1 };
    case "replace":
      return { todos: change.todos, nextTodo: Math.max(0, ...change.todos.map((todo) => todo.id)) + 1 };
  }
}

/** Ids that a change names and the list does not have. */
export function unknownIds({ todos, nextTodo }: Plan, change: TodoChange): number[] {
  const named = [
    ...("id" in change ? [change.id] : []),
    ...("fields" in change ? (change.fields.blockedBy ?? []) : []),
  ];
  // A new todo that names itself is a cycle, and is reported as one.
  const known = new Set([...todos.map((todo) => todo.id), ...(change.action === "create" ? [nextTodo] : [])]);
  return named.filter((id) => !known.has(id));
}

/** The ids around a `blockedBy` cycle, the first repeated at the end. */
export function findCycle(todos: readonly Todo[]): number[] | null {
  const blockers = new Map(todos.map((todo) => [todo.id, todo.blockedBy]));
  const cleared = new Set<number>();
  const visit = (id: number, trail: number[]): number[] | null => {
    if (trail.includes(id)) return [...trail.slice(trail.indexOf(id)), id];
    if (cleared.has(id)) return null;
    for (const blocker of blockers.get(id) ?? []) {
      const cycle = visit(blocker, [...trail, id]);
      if (cycle) return cycle;
    }
    cleared.add(id);
    return null;
  };
  for (const todo of todos) {
    const cycle = visit(todo.id, []);
    if (cycle) return cycle;
  }
  return null;
}

/** The open todos that hold an owner back. An owner with one todo that it can start on is not held. */
export function blockersOf(todos: readonly Todo[], owner: string): Todo[] {
  const open = todos.filter(isOpen);
  const owned = open.filter((todo) => todo.owner?.trim().toLowerCase() === owner.toLowerCase());
  const blockers = owned.map((todo) => open.filter((other) => todo.blockedBy.includes(other.id)));
  return blockers.some((list) => list.length === 0) ? [] : [...new Set(blockers.flat())];
}
