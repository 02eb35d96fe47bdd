import type { ModelRequest, Turn } from "./scripted-model.ts";

export const request = "Give the shop a cart, a search and a checkout.";

export const features = {
  cart: "export const total = (items) => items.reduce((sum, item) => sum + item.price, 0);",
  search: "export const search = (items, word) => items.filter((item) => item.name.includes(word));",
  checkout: "export const receipt = (cents) => (cents / 100).toFixed(2);",
};

export const checkCommand = "node check.mjs";

/** The scratch repository. Its check really loads every module. */
export const files = {
  "README.md": "# Shop\n",
  "src/shop.mjs": 'export const name = "Shop";\n',
  "check.mjs": `import { readdirSync } from "node:fs";
for (const file of readdirSync("src")) await import("./src/" + file);
console.log("every module loads");
`,
};

/** With nobody watching it board, the train is full with the story's cars, and does not wait for more. */
export const hurried = { ".straw-boss.json": JSON.stringify({ maxCars: Object.keys(features).length }) };

const names = Object.keys(features);
const call = (tool: string, args: object = {}): NonNullable<Turn["calls"]>[number] => ({ tool, args });
const dispatch = (name: string): ReturnType<typeof call> =>
  call("subagent", { name, agent: "worker", task: `Build the ${name}.` });

const opening: Turn[] = [
  { say: "I will lead this tab.", calls: [call("boss_promote")] },
  { say: "First, a worker for the cart.", calls: [dispatch("cart")] },
  {
    say: "The net wants a plan first. The three parts are independent, so they fan out.",
    calls: [
      ...names.map((name) => call("todo", { action: "create", subject: `Build the ${name}`, owner: name })),
      call("todo", {
        action: "create",
        subject: "Land all three",
        blockedBy: [1, 2, 3],
        metadata: { graph: "fan-out/fan-in" },
      }),
    ],
  },
  { say: "Now one worker for each part.", calls: names.map(dispatch) },
];

function leadTurn({ messages }: ModelRequest): Turn {
  const said = messages.filter(({ role }) => role === "assistant").map(({ text }) => text);
  const heard = messages
    .filter(({ role }) => role === "user")
    .map(({ text }) => text)
    .join("\n");
  const next = opening[said.length];
  if (next) return next;
  if (!names.every((name) => heard.includes(`${name} finished`))) return { say: "I wait for the workers." };
  const boarding = "All three are committed. They go on the train.";
  if (said.includes(boarding)) return { say: "The train checks the merged result, and lands it only if that passes." };
  const completed = names.map((_, index) => call("todo", { action: "update", id: index + 1, status: "completed" }));
  return {
    say: boarding,
    calls: [...completed, ...names.map((name) => call("train_car", { action: "add", branch: `sb/${name}` }))],
  };
}

function workerTurn(name: string, code: string, step: number): Turn {
  const turns: Turn[] = [
    { say: `Writing the ${name}.`, calls: [call("write", { path: `src/${name}.mjs`, content: `${code}\n` })] },
    { calls: [call("bash", { command: `${checkCommand} && git add -A && git commit -m "Add the ${name}"` })] },
  ];
  return turns[step] ?? { say: `The ${name} is built and committed, and the check passes.` };
}

/** What the scripted model answers. It keeps no state: each pi's conversation says where that pi is in the story. */
export function nextTurn(modelRequest: ModelRequest): Turn {
  const { messages, tools } = modelRequest;
  if (tools.includes("tower_done")) return { calls: [call("tower_done", { note: "Nothing to route." })] };
  const first = messages.find(({ role }) => role === "user")?.text ?? "";
  const feature = Object.entries(features).find(([name]) => first.includes(`Build the ${name}.`));
  if (feature) return workerTurn(...feature, messages.filter(({ role }) => role === "assistant").length);
  return first.includes(request)
    ? leadTurn(modelRequest)
    : { say: "I am a scripted model, and only know the demo's story." };
}
