import { expect, test } from "vitest";
import { call, say, together } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { main, towerNet, userText } from "./real-net.ts";

test("an instruction to the head reaches two workspaces, and the boss gets one answer", async () => {
  const net = await startNet(towerNet({ headModel: "scripted/m2" }));
  await main(net, "api-lead", net.repo("api"));
  await net.agent("web-hand", { cwd: net.repo("web") });
  expect((await net.sb("head")).stdout).toContain("There is no head tower yet");
  const summary = net.model.script(say("Both are green."));
  const answer = (text) =>
    net.model.script(together(call("tower_send", { head: true, message: `${text} ${summary}` }), call("tower_done")));
  const handOn = net.model.script(
    together(
      call("tower_send", { workspace: "api", message: `Check the API ${answer("API is green")}` }),
      call("tower_send", { workspace: "web", message: `Check the site ${answer("Site is green")}` }),
    ),
    say("Handed to api and web."),
  );

  const talk = await net.json("head", `Is everything green? ${handOn}`);

  expect(talk.answer).toBe("Both are green.");
  expect(talk.instructions).toMatchObject(
    ["tower-api", "tower-web"].map((tower) => ({ tower, state: "answered", boss: [`Is everything green? ${handOn}`] })),
  );
  const ofHead = net.model.requests.filter(({ model }) => model === "m2");
  expect(ofHead).toHaveLength(3);
  expect(ofHead[0].tools.filter((tool) => !/^(tower_(list|send)|board_read)$/.test(tool))).toEqual([]);
  expect(ofHead[2].messages.at(-1).text).toMatch(/API is green.*Site is green|Site is green.*API is green/s);
  expect(userText(await net.model.request("Check the site"))).toMatch(
    /\[sb quote \S+ from the boss; said to "head".*\nIs everything green.*\[sb instruction \S+ from head "head", an agent and not the boss/s,
  );
});
