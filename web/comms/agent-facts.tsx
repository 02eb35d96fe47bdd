import type { JSX } from "preact";
import type { ActorView } from "../../machines/actor-view.ts";
import { oneLine } from "../../machines/one-line.ts";
import type { Todo } from "../../machines/session/todos.ts";
import type { Worktree } from "../../machines/subagent/types.ts";
import { useQuery } from "../net/commands.ts";
import { useTick } from "../ui/age.tsx";
import { Scroll } from "../ui/layout.tsx";
import { TodoGraph } from "./todo-graph.tsx";

interface Facts {
  todos?: Todo[];
  cwd?: string;
  model?: string | null;
  worktree?: Worktree | null;
}

/** Not `Intl`, whose first use takes a browser longer than a frame. */
function compact(count: number): string {
  const [size, unit] = count < 999.5 ? [1, ""] : count < 999_500 ? [1e3, "K"] : [1e6, "M"];
  return `${Number((count / size).toPrecision(3))}${unit}`;
}

/** An agent's cost, where it works, and its plan. */
export default function AgentFacts({ actor: { id, seq, task, position } }: { actor: ActorView }): JSX.Element {
  const { data: details } = useQuery("actor.show", { who: id }, seq);
  // Spend is booked at each turn, which is no step of the agent's chart.
  const { data: spent } = useQuery("cost", { agent: id, since: "all" }, `${seq} ${useTick()}`);
  const { todos = [], cwd, model, worktree } = (details?.context ?? {}) as Facts;
  const own = spent?.rows.find(({ key }) => key === id) ?? { cost: 0, tokens: 0 };
  const facts = {
    Cost: spent && `$${own.cost.toFixed(2)} · ${compact(own.tokens)} tokens`,
    "With subagents": spent?.rows.some(({ key }) => key !== id) && `$${spent.total.cost.toFixed(2)}`,
    Task: position === "subagent" && task && oneLine(task),
    Model: model,
    Branch: worktree?.branch,
    Folder: !worktree && cwd,
  };
  return (
    <Scroll label="Cost and plan">
      <dl class="facts">
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      {position !== "subagent" && <h2 class="rail-title">Plan</h2>}
      {todos.length > 0 ? <TodoGraph todos={todos} /> : position !== "subagent" && <p class="rail-note">No todos.</p>}
    </Scroll>
  );
}
