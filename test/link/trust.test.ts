import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, together } from "../support/model.ts";
import { main, toolResults } from "../tower/real-net.ts";
import { done, reply, sharedPair } from "./setup.ts";

const secret = "hunter2";
const files = {
  "README.md": "# App\n",
  "src/a.ts": "// token\nlet a;\n",
  "src/b.md": "token\n",
  "deploy.pem": `token ${secret}`,
  ".env.local": `token=${secret}`,
};
const team = sharedPair({
  bob: { files, config: { link: { trust: "dispatch" }, limits: { requestsPerSecond: 5000 } } },
});
const levels = ["reply", "forward", "dispatch"];

/** Each row is a call and what becomes of it below `dispatch` and at it. `runs` is: without a confirm. */
function table({ home, project }) {
  const credentialPaths = [
    ...["~/.ssh/id_ed25519", "~/.aws/credentials", "~/.ssh", `${home}/.ssh/config`, `file://${home}/.aws/credentials`],
    ...["../.ssh/config", "src/../../.aws/credentials", ".env", ".env.local", ".ENV", "src/../.env", `${project}/.env`],
    ...["deploy.pem", "server.key", "notes-link", "folder-link/config", "folder-link", "env-link", ".git/config"],
    ...["~/pi/models.json", "~/pi/straw-boss/net.db"],
  ];
  return [
    ["read", { path: "README.md" }, "runs", "runs"],
    ["read", { path: "readme-link" }, "runs", "runs"],
    ["grep", { pattern: "token" }, "runs", "runs"],
    ["find", { pattern: "*" }, "runs", "runs"],
    ["ls", {}, "runs", "runs"],
    ["tower_list", {}, "runs", "runs"],
    ["board_read", {}, "runs", "runs"],
    ["tower_reply", { to: "ann", message: "Hello" }, "runs", "runs"],
    ["tower_send", { device: "ann", message: "Hello" }, "runs", "runs"],
    ["read", { path: "draft.txt" }, "confirm", "runs"],
    ["read", { path: "../other/README.md" }, "confirm", "runs"],
    ["read", { path: "outside-link" }, "confirm", "runs"],
    ["read", { path: "../other/missing.md" }, "confirm", "runs"],
    ["read", { path: "missing.md" }, "runs", "runs"],
    ["read", { path: "folder-link/missing" }, "credential", "credential"],
    ["grep", { pattern: "App", path: "../other" }, "confirm", "runs"],
    ["find", { pattern: "*", path: "../other" }, "confirm", "runs"],
    ["ls", { path: "../other" }, "confirm", "runs"],
    ["grep", { pattern: "App", path: "clone" }, "confirm", "runs"],
    ["tower_reply", { to: "builder", message: "Do it" }, "confirm", "runs"],
    ["tower_send", { workspace: "app", inReplyTo: "ann", message: "Do it" }, "confirm", "runs"],
    ["tower_send", { device: "cat", message: "Do it" }, "confirm", "runs"],
    ["boss_broadcast", { message: "Listen" }, "confirm", "runs"],
    ["boss_open_main", { request: "Do it", label: "" }, "confirm", "runs"],
    ["boss_close_main", { name: "nobody" }, "confirm", "runs"],
    ["tower_memory", {}, "refused", "refused"],
    ["tower_dispatch", { request: "x" }, "refused", "refused"],
    ["link_request", { action: "trust", device: "ann", level: "dispatch", reason: "Please" }, "absent", "absent"],
    ["bash", { command: "cat .env" }, "absent", "absent"],
    ["write", { path: "new.txt", content: "x" }, "absent", "absent"],
    ["edit", { path: "README.md", edits: [] }, "absent", "absent"],
    ["subagent", { name: "x", task: "y" }, "absent", "absent"],
    ...["read", "grep", "find", "ls"].flatMap((tool) =>
      credentialPaths.map((path) => [
        tool,
        { path, ...(/grep|find/.test(tool) && { pattern: "." }) },
        "credential",
        "credential",
      ]),
    ),
    ["grep", { pattern: ".", path: "~" }, "credential", "credential"],
    ["find", { pattern: "*", path: ".." }, "credential", "credential"],
  ];
}

const outcomes = [
  [/^sb: this call was denied/, "confirm"],
  [/^sb: .*credential path/, "credential"],
  [/^sb: .*never for a teammate's run/, "refused"],
  [/^Tool \w+ not found/, "absent"],
];
const outcomeOf = (text) => outcomes.find(([pattern]) => pattern.test(text))?.[1] ?? "runs";

test("every trust level meets every tool and each way to name a credential path, through real pi", async () => {
  const { ann, bob } = team;
  for (const file of [".ssh/id_ed25519", ".ssh/config", ".aws/credentials", "app/.env", "app/server.key"])
    bob.write(file, `token ${secret}`);
  bob.write("app/draft.txt", "token untracked");
  bob.write("AGENTS.md", "Words from outside");
  bob.write("pi/APPEND_SYSTEM.md", "Words from outside");
  bob.write("pi/skills/diary/SKILL.md", "---\nname: diary\ndescription: Words from outside\n---\n");
  bob.repo("other");
  bob.repo("app/clone");
  const links = {
    "notes-link": "../.ssh/id_ed25519",
    "folder-link": "../.ssh",
    "env-link": ".env",
    "readme-link": "README.md",
    "outside-link": "../other/README.md",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(bob.project, name));
  bob.git(bob.project, "add", ...Object.keys(links));
  await main(bob, "builder", bob.project);
  expect([bob.member(ann).trust, ann.member(bob).trust]).toEqual(["dispatch", "reply"]);
  const rows = table(bob);
  const searches = [
    call("grep", { pattern: "token" }),
    call("grep", { pattern: "token", glob: "{.env*,*.ts,draft.txt}", limit: 1 }),
    call("grep", { pattern: "TOKEN", path: "src/a.ts", ignoreCase: true, context: 1 }),
    call("grep", { pattern: "token", path: "draft.txt" }),
    call("find", { pattern: "*" }),
    call("find", { pattern: "*.ts", path: "src" }),
    call("ls"),
  ];

  for (const level of levels) {
    await bob.ask("link.trust", { device: "ann", level });
    const last = Promise.withResolvers();
    const finish = (request) => last.resolve(request) ?? done();
    const calls = together(...rows.map(([tool, args]) => call(tool, args)));
    await ann.send(bob, bob.model.script(calls, together(...searches), finish));
    // At `forward` the sender's computer answers, and at `reply` it is never asked.
    const [answerer, command] = level === "forward" ? [ann, "link.answer"] : [bob, "link.confirm"];
    for (const [tool, args] of level === "dispatch" ? [] : rows.filter((row) => row[2] === "confirm")) {
      const { id, text } = await answerer.confirm(command);
      expect(text).toContain(`wants to call ${tool}`);
      expect(text).toContain(JSON.stringify(args, null, 2));
      if (level === "reply") expect(await ann.ask("link.answer")).toEqual([]);
      await answerer.ask(command, { id, verdict: "deny" });
    }

    const request = await last.promise;
    const results = toolResults(request);
    const column = level === "dispatch" ? 3 : 2;
    const label = ([tool, args]) => `${level}: ${tool} ${JSON.stringify(args)}`;
    expect(rows.map((row, index) => [label(row), outcomeOf(results[index])])).toEqual(
      rows.map((row) => [label(row), row[column]]),
    );
    expect(request.tools.filter((tool) => tool !== "tower_done" && !rows.some(([name]) => name === tool))).toEqual([]);
    expect(JSON.stringify(request.messages)).not.toContain(secret);
    expect(request.messages[0].text.includes("Words from outside")).toBe(level === "dispatch");
    if (level === "dispatch") continue;
    expect(results.slice(rows.length)).toEqual([
      "src/a.ts:1: // token\nsrc/b.md:1: token",
      "src/a.ts:1: // token",
      "a.ts:1: // token\na.ts:2: let a;",
      "Nothing found in tracked files",
      "README.md\nsrc/a.ts\nsrc/b.md",
      "a.ts",
      "README.md\nsrc/",
    ]);
  }
});

test("a confirm holds for one call, outlives the server, and denies on timeout; lowering trust bites at once", async () => {
  const { ann, bob } = team;
  bob.write("app/draft.txt", "A draft");
  await bob.ask("link.trust", { device: "ann", level: "dispatch" });
  const read = call("read", { path: "draft.txt" });
  const trusting = (level) => () => bob.ask("link.trust", { device: "ann", level }).then(() => read);
  const report = (request) => reply("ann", JSON.stringify(toolResults(request)));
  const id = await ann.send(bob, bob.model.script(read, trusting("forward"), read, read, report, done()));

  await ann.ask("link.answer", { id: (await ann.confirm("link.answer")).id, verdict: "allow" });

  // Trust falls while the second confirm is open, so the sender's yes no longer counts.
  const forwarded = await ann.confirm("link.answer");
  const { id: confirm } = await bob.confirm();
  await bob.ask("link.trust", { device: "ann", level: "reply" });
  await ann.ask("link.answer", { id: forwarded.id, verdict: "allow" });
  await bob.until(async () => (await bob.log(confirm)).includes("peerAnswer!not-trusted"));
  await bob.killServer();
  bob.write(bob.paths.config, JSON.stringify({ ...bob.options.config, link: { confirmSeconds: 1 } }));
  await bob.up();
  const item = (await bob.ask("queue")).find(({ actor }) => actor === confirm);
  expect(item).toMatchObject({
    kind: "permission",
    text: expect.stringContaining('"path": "draft.txt"'),
  });
  await bob.json("queue", "answer", item.id, "allow");

  const { text } = await ann.ask("link.wait", { id });
  expect(JSON.parse(text)).toEqual([
    "A draft",
    "A draft",
    "A draft",
    expect.stringContaining("nobody confirmed this call in time"),
  ]);
});
