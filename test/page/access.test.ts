import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PairingCode } from "../../src/page/pairing-code.ts";
import { startNet } from "../support/net.ts";
import { dist } from "../support/test-net.ts";
import { ask, openSocket } from "./http.ts";

const files = () => readdirSync(join(dist, "web"));

test("every route and WebSocket of the page checks the token, the Host and the Origin", async () => {
  const net = await startNet();
  const { origin, pathname: own, hostname, port } = new URL(net.status.url);
  const agent = await net.agent("ann");
  const wrongTokens = ["/", "/page/", own.replace("page.", "page.A"), `/${agent.token}/`];
  const wrongHosts = [{ host: `other.example:${port}` }, { host: "127.0.0.1" }];
  const wrongOrigins = [
    { origin: "http://other.example" },
    { origin: `http://127.0.0.1:${Number(port) + 1}` },
    { origin: "null" },
  ];
  expect(hostname).toBe("127.0.0.1");

  // The page itself meets every wrong token and header. Each other file meets a wrong token, Host and Origin.
  const inTurn = (all, index) => (index === 0 ? all : [all[index % all.length]]);
  for (const [index, file] of ["", ...files()].entries()) {
    const served = await ask(origin, own + file, { method: "HEAD", headers: { origin } });
    expect([file, served.status]).toEqual([file, 200]);
    expect(served.headers["content-security-policy"]).toMatch(/^default-src 'none'(; [a-z-]+ '(self|none)')+$/);
    const refused = await Promise.all([
      ...inTurn(wrongTokens, index).map((token) => ask(origin, token + file)),
      ...[...inTurn(wrongHosts, index), ...inTurn(wrongOrigins, index)].map((headers) =>
        ask(origin, own + file, { headers }),
      ),
    ]);
    expect([file, ...new Set(refused.map(({ status }) => status))]).toEqual([file, 403]);
  }
  for (const path of ["../manifest.json", "..%2fmanifest.json", "missing.js"])
    expect((await ask(origin, own + path)).status).toBe(404);

  const refused = await Promise.all([
    ...wrongTokens.map((token) => openSocket(net, `${origin}${token}ws`, { origin })),
    ...[...wrongHosts, ...wrongOrigins].map((headers) => openSocket(net, `${origin}${own}ws`, { origin, ...headers })),
    openSocket(net, `${origin}${own}ws`, {}),
  ]);
  expect(new Set(refused.map(({ status }) => status))).toEqual(new Set([403]));
  const page = await openSocket(net, `${origin}${own}ws`, { origin });
  expect(await page.client.request("gui", {})).toEqual({ url: net.status.url });
  await expect(agent.request("gui", {})).rejects.toThrow("only for: boss");

  // A page that reads nothing is cut off, and others are answered meanwhile.
  const deaf = await openSocket(net, `${origin}${own}ws`, { origin });
  await net.boss.request("send", { to: agent.id, message: "x".repeat(250_000) });
  deaf.socket.pause();
  while (deaf.socket.readyState === deaf.socket.OPEN) {
    for (let count = 0; count < 20; count++) void deaf.client.request("messages.queued", { who: agent.id });
    expect(await page.client.request("gui.ping", {})).toBeNull();
  }

  const { url } = await net.json("gui", "rotate");
  await page.closed;
  expect((await ask(origin, own)).status).toBe(403);
  expect((await ask(origin, new URL(url).pathname)).status).toBe(200);
});

test("a phone gets in only with a fresh code, through the tunnel, and until it is revoked or all are", async () => {
  const net = await startNet();
  expect((await net.sb("gui", "devices")).stdout).toContain("Phone access is off");
  expect((await net.sb("gui", "pair")).stderr).toContain("HTTPS tunnel of your own");
  expect((await net.sb("gui", "pair", "http://desk.example")).stderr).toContain("must be an HTTPS address");

  const tunnel = { host: "desk.example", origin: "https://desk.example" };
  const { target, code: voided } = await net.json("gui", "pair", "https://desk.example/");
  const post = (code, headers = tunnel) =>
    ask(target, "/pair", { method: "POST", headers, body: JSON.stringify({ code, name: "Pixel" }) });
  const newCode = async () => (await net.boss.request("gui.pair", {})).code;
  const pair = async () => {
    const code = await newCode();
    const { headers } = await post(` ${code.toLowerCase()} `);
    expect((await post(code)).status).toBe(403);
    expect(headers["set-cookie"][0]).toMatch(/^__Host-.*; Secure; HttpOnly; SameSite=Lax$/);
    return { ...tunnel, cookie: headers["set-cookie"][0].split(";")[0] };
  };
  expect(target).not.toBe(new URL(net.status.url).origin);

  for (let miss = 0; miss < 5; miss++) expect((await post("AAAA-AAAA")).status).toBe(403);
  expect((await post(voided)).status).toBe(403);
  expect((await post(await newCode(), { ...tunnel, origin: "https://other.example" })).status).toBe(403);

  const deskToken = new URL(net.status.url).pathname;
  const stranger = { ...tunnel, cookie: `__Host-straw-boss=${deskToken.slice(1, -1)}` };
  const open = [];
  for (const file of files())
    if ((await ask(target, `/${file}`, { headers: stranger })).status !== 403) open.push(file);
  expect(open).toEqual(["icon.svg", "pair.css", "pair.js"]);
  expect((await ask(target, "/", { headers: tunnel })).text).toContain("Pair this device");
  expect((await openSocket(net, `${target}/ws`, stranger)).status).toBe(403);

  const paired = await pair();
  for (const wrong of [{ host: "other.example" }, { origin: "https://desk.example:8443" }]) {
    expect((await ask(target, "/main.js", { headers: { ...paired, ...wrong } })).status).toBe(403);
    expect((await openSocket(net, `${target}/ws`, { ...paired, ...wrong })).status).toBe(403);
  }
  await net.killServer();
  await net.up();
  const phone = await openSocket(net, `${target}/ws`, paired);
  expect(await phone.client.request("status", {})).toMatchObject({ running: true, url: null });
  for (const command of ["gui", "gui.ticket", "gui.pair", "gui.rotate", "gui.devices"])
    await expect(phone.client.request(command, {})).rejects.toThrow("a paired phone cannot manage access");
  const secret = deskToken.slice("/page.".length, -1);
  const wrapped = `${secret.slice(0, 5)}\n${secret.slice(5)}`;
  const ann = await net.agent("ann");
  await net.boss.request("send", { to: ann.id, message: `${net.status.url} ${wrapped}` });
  const [{ text }] = await phone.client.request("messages.queued", { who: ann.id });
  expect(text.match(/\*{16}/g)).toHaveLength(3);
  expect(text).not.toContain(secret.slice(-16));

  expect((await net.sb("gui", "revoke", "Pixel")).stdout).toBe("Pixel is signed out.\n");
  await phone.closed;
  expect((await openSocket(net, `${target}/ws`, paired)).status).toBe(403);

  const second = await openSocket(net, `${target}/ws`, await pair());
  await net.boss.request("gui.rotate", {});
  await second.closed;
  expect(await net.boss.request("gui.devices", {})).toEqual({ tunnel: null, devices: [], pairing: false });
});

test("a pairing code outlives four misses, but not ten minutes", () => {
  const code = new PairingCode(0);
  for (const miss of ["", "ÄÄÄÄÄÄÄÄ", "AAAA", `${code.text}A`]) expect(code.redeem(miss, 0)).toBe(false);
  expect(code.redeem(code.text, 600_000)).toBe(false);
  expect(code.redeem(code.text, 599_999)).toBe(true);
});
