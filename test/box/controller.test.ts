import { expect, test } from "vitest";
import { BoxMail } from "../../actors/box/box-mail.ts";
import { Dispatches } from "../../actors/box/dispatches.ts";
import { ItemRelay } from "../../actors/box/item-relay.ts";
import { RelayedItems } from "../../actors/box/relayed-items.ts";
import { Units } from "../../actors/box/units.ts";
import { Items } from "../../actors/queue/items.ts";
import { Refusal } from "../../machines/refusal.ts";
import { chooseBox } from "../../src/box/place-order.ts";
import { playedNet } from "../tower/played-net.ts";

const order = { id: "u-0123456789", label: "cart", repository: ".", folder: ".", base: "f".repeat(40) };
const contact = (name) => ({ team: "team", device: name, name, folder: "/app" });
const contacts = { onChange() {} };

/** A net whose link the test plays: `hear` brings it a parcel, and `sent` holds those that it sends. */
function playedEnd(backlog = () => 0) {
  const net = playedNet();
  const [kinds, sent] = [new Map(), []];
  const carry = (kind) => {
    kinds.set(kind.name, kind);
    return (to, body) => sent.push({ to: to.device, ...kind.schema.parse(body) });
  };
  const hear = (from, kind, body) =>
    net.runtime.transaction.atomically(() => kinds.get(`box-${kind}`).receive(contact(from), body));
  const isStillDue = (kind, { to, ...body }) => kinds.get(`box-${kind}`).isStillDue(contact(to), body);
  return { net, sent, hear, isStillDue, post: new BoxMail({ carry, backlog }) };
}

test.for([
  ["reply", false],
  ["forward", false],
  ["dispatch", true],
])("at the trust %s, a box's own words reach the tower that sent the work: %s", async ([trust, reaches]) => {
  const { net, post, hear } = playedEnd();
  const raised = [];
  const dispatches = new Dispatches(net, {
    ...{ contacts, post, towers: net.towers, teammates: { trustOf: () => trust }, self: () => contact("ann") },
    relayed: { raise: (_, { request }) => raised.push(request.text) },
  });
  const where = { team: "team", box: "forge", boxName: "forge", repository: "/app" };
  dispatches.send({ order, ...where, asker: net.towers.open("/app").id, key: null }, "Do it");
  hear("forge", "news", { type: "milestone", unit: order.id, text: "MILESTONE" });
  hear("forge", "news", {
    type: "finished",
    unit: order.id,
    outcome: "failed",
    head: null,
    reason: "REASON",
    text: "REPORT",
  });
  const { text } = await net.run();
  expect(text).toMatch(/Unit "cart" .* failed/);
  const marks = ["MILESTONE", "REASON", "REPORT", 'from teammate "forge", a peer'];
  expect(marks.filter((mark) => text.includes(mark))).toEqual(reaches ? marks : []);
  expect(raised.join()).toMatch(/REASON[\s\S]*REPORT/);
});

test("a branch is fetched again when git could not reach the remote", async () => {
  const { net, post, hear } = playedEnd();
  const faults = [new Refusal("git-failed", "no route")];
  const fetchBranch = async () => {
    if (faults.length > 0) throw faults.pop();
  };
  const parts = { contacts, post, fetchBranch, towers: net.towers, teammates: { trustOf: () => "reply" } };
  const dispatches = new Dispatches(net, { ...parts, self: () => contact("ann"), relayed: { raise() {} } });
  const where = { team: "team", box: "forge", boxName: "forge", repository: "/app" };
  dispatches.send({ order, ...where, asker: null, key: null }, "Do it");
  const view = () => dispatches.viewOf(dispatches.get(order.id));
  const head = "e".repeat(40);
  hear("forge", "news", { type: "finished", unit: order.id, outcome: "done", head, reason: null, text: "" });
  await expect.poll(view).toMatchObject({ state: "fetching", reason: expect.stringContaining("no route") });
  await net.runtime.transaction.committed();
  net.runtime.clock.advance(15_000);
  await expect.poll(view).toMatchObject({ state: "done", head, reason: null });
});

test("a stop gets the news of an ended unit again, a stranger learns nothing of it, and a refusal fits its parcel", () => {
  const { net, post, hear, sent, isStillDue } = playedEnd();
  const rules = {
    onChange() {},
    isAdmin: () => false,
    grantOf: () => ({ folders: ["/app"] }),
    policy: () => ({ slots: 0 }),
  };
  new Units(net, {
    rules,
    contacts,
    post,
    checkouts: {
      exists: () => false,
      plan: () => ({ repository: "/app" }),
      placeOf: (_, folder) => (folder === "." ? "/app" : `/${folder}`),
    },
  });
  hear("ann", "order", { order, request: "Do it" });
  for (const from of ["bob", "ann", "ann", "bob"]) hear(from, "stop", { unit: order.id });
  const unknown = { to: "bob", outcome: "failed", reason: "the box no longer knows it" };
  const stopped = { to: "ann", outcome: "stopped", reason: "ann stopped it" };
  expect(sent).toMatchObject([{ type: "queued" }, unknown, stopped, stopped, unknown]);
  expect([sent[0], sent[2]].map((news) => isStillDue("news", news))).toEqual([false, true]);
  hear("ann", "order", { order: { ...order, id: "u-9876543210", folder: "x".repeat(1000) }, request: "Do it" });
  expect(sent.at(-1)).toMatchObject({ to: "ann", outcome: "refused" });
});

test("a box gets 30 items a minute into a queue, and the rest follow, questions first, unless they were withdrawn", async () => {
  const { net, post, hear } = playedEnd();
  const items = new Items(net.runtime);
  new RelayedItems(net.runtime, { contacts, post, items, isAdminOf: () => true });
  const raise = (from, item, takes = []) => {
    const request = { text: item, questions: [], command: null, takes };
    hear(from, "item", { item, unit: null, name: "cart", kind: "failed", request });
  };
  const shown = () => items.open().map(({ id }) => items.request(id).text);
  for (let count = 0; count < 300; count++) {
    raise("forge", `flicker ${count}`);
    hear("forge", "withdrawal", { item: `flicker ${count}` });
  }
  for (let count = 0; count < 40; count++) raise("forge", `notice ${count}`);
  raise("forge", "question", ["reply"]);
  raise("anvil", "another box's");
  await net.settle();
  expect(shown()).toEqual(["another box's"]);
  expect(net.database().prepare("SELECT count(*) rows FROM journal").get().rows).toBeLessThan(200);
  await net.pass(1);
  expect([shown().length, shown()[1]]).toEqual([31, "question"]);
  await net.pass(1);
  expect(shown()).toHaveLength(42);
});

test("a box sends a controller that confirms nothing only the items that are still open when it has caught up", async () => {
  let backlog = 1000;
  const { net, post, sent, isStillDue } = playedEnd(() => backlog);
  const items = new Items(net.runtime);
  new ItemRelay(net.runtime, {
    ...{ post, items, units: { of() {} }, contacts: { ...contacts, all: () => [contact("ann")] } },
    rules: { isBox: true, onChange() {}, grantOf: () => ({ isAdmin: true, operates: "all" }) },
    listing: { view: ({ id }) => ({ name: "box", kind: "failed", ...items.request(id) }) },
  });
  const topic = items.topic("test", () => {});
  for (const key of ["gone", "open"]) topic.raise({ key, actor: null, kind: "failed", text: key });
  topic.withdraw("gone");
  await net.pass(1);
  expect(sent).toEqual([]);
  backlog = 0;
  await net.pass(1);
  expect(sent).toMatchObject([{ to: "ann", request: { text: "open" } }]);
  const due = () => ["item", "withdrawal"].filter((kind) => isStillDue(kind, sent[0]));
  expect(due()).toEqual(["item"]);
  topic.withdraw("open");
  await net.settle();
  expect(due()).toEqual(["withdrawal"]);
});

test("work goes to the invited, willing box with the most room, then the least load, counting what is on its way", () => {
  const room = (free, more) => ({ slots: 4, free, queued: 0, load: 0.5, mayDispatch: true, fault: null, ...more });
  const boxes = {
    laptop: null,
    closed: room(4, { mayDispatch: false }),
    broken: room(0, { mayDispatch: false, fault: "its own words" }),
    busy: room(2, { load: 3 }),
    calm: room(2),
    small: room(1, { load: 0 }),
    selfMade: room(4, { load: 0 }),
  };
  const members = new Map(Object.keys(boxes).map((device) => [device, { asBox: device !== "selfMade" }]));
  const team = { roster: { members } };
  const sent = [];
  const parts = {
    teams: { contactsIn: () => Object.keys(boxes).map(contact) },
    adverts: { boxOf: (_, device) => boxes[device] },
    dispatches: { living: () => sent.map((box) => ({ active: new Set(["away.sent"]), context: { box } })) },
  };
  for (let count = 0; count < 5; count++) sent.push(chooseBox(parts, team).device);
  expect(sent).toEqual(["calm", "busy", "small", "calm", "busy"]);
  expect(() => chooseBox(parts, team)).toThrow(/broken: its policy is unusable; busy: .*Name a box to queue there/);
  expect(chooseBox(parts, team, "busy").device).toBe("busy");
  expect(chooseBox(parts, team, "selfMade").device).toBe("selfMade");
  expect(() => chooseBox(parts, team, "closed")).toThrow(/does not let this computer dispatch/);
});
