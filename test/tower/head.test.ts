import { expect, test } from "vitest";
import { call, gate, say, together } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { main, toolResults, towerNet, userText } from "./real-net.ts";

test("an instruction to the head reaches two workspaces; one tower opens a main, hears its report and closes it; the boss gets one answer", async () => {
  const net = await startNet(towerNet({ headModel: "scripted/m2" }));
  const { model } = net;
  await main(net, "api-lead", net.repo("api"));
  await net.agent("web-hand", { cwd: net.repo("web") });
  expect((await net.sb("head")).stdout).toContain("There is no head tower yet");
  const summary = model.script(say("The API is green, and the site is fixed."));
  const answer = (text) =>
    together(call("tower_send", { head: true, message: `${text} ${summary}` }), call("tower_done"));
  const closed = gate(answer("Site is fixed"));
  const report = `Fixed the footer ${model.script(call("boss_close_main", { name: "footer" }), closed)}`;
  const request = `Fix the footer ${model.script(call("call_tower", { why: "milestone", message: report }))}`;
  const openMain = model.script(
    call("boss_open_main", { request, sender: "the boss", label: "footer" }),
    call("tower_done"),
  );
  const handOn = model.script(
    together(
      call("tower_send", { workspace: "api", message: `Check the API ${model.script(answer("API is green"))}` }),
      call("tower_send", { workspace: "web", message: `Repair the site ${openMain}` }),
    ),
    say("Handed to api and web."),
  );
  const words = `Get everything green ${handOn}`;

  const talking = net.json("head", words);
  expect(toolResults(await closed.reached)[0]).toContain("footer");
  await net.actor(({ name, position }) => name === "footer" && position, "ended");
  closed.open();
  const talk = await talking;

  expect(talk.answer).toBe("The API is green, and the site is fixed.");
  expect(talk.instructions).toMatchObject(
    ["tower-api", "tower-web"].map((tower) => ({ tower, state: "answered", boss: [words] })),
  );
  const ofHead = model.requests.filter((request) => request.model === "m2");
  expect(ofHead).toHaveLength(3);
  expect(ofHead[0].tools.filter((tool) => !/^(tower_(list|send)|board_read)$/.test(tool))).toEqual([]);
  expect(ofHead[2].messages.at(-1).text).toMatch(/API is green.*Site is fixed/s);
  const quoted = (next) =>
    new RegExp(`\\[sb quote \\S+ from the boss; said to "head".*\\nGet everything green.*${next}`, "s");
  expect(userText(await model.request("Repair the site"))).toMatch(
    quoted('from head "head", an agent and not the boss'),
  );
  expect(userText(await model.request("\nFix the footer"))).toMatch(
    quoted('from tower "tower-web", an agent and not the boss'),
  );
});
