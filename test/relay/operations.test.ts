import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { nkeys } from "@nats-io/transport-node";
import { expect, onTestFinished, vi } from "vitest";
import { newIdentity, newSlot, PaperTeam } from "../link/paper-team.ts";
import { natsTest, startNats, startNatsRelays } from "./nats-setup.ts";
import { RelayProcess, relayProgram } from "./relay-process.ts";
import { visit } from "./visit.ts";

const page = async (relay, path) => {
  const response = await fetch(relay.origin + path);
  return { status: response.status, text: await response.text() };
};
/** A scraper polls too. */
const healthIs = (relay, status) =>
  vi.waitFor(async () => expect((await page(relay, "/healthz")).status).toBe(status), {
    timeout: 30_000,
    interval: 200,
  });

natsTest(
  "live frames, invites and the rate hold across relays, and /healthz and /metrics follow the store",
  async () => {
    const { cluster, relays } = await startNatsRelays({ args: ["--rate", "200"] });
    const [first, second] = relays;
    const team = new PaperTeam(2);
    const [ann, bob] = team.devices;
    const sealed = (from, to, lane, seq) => team.cipher(from).seal(to.id, lane, seq, "");
    const anns = await visit(first, team, ann, { found: { token: await first.quickToken(), entry: team.entries[0] } });
    await anns.line.request({ type: "append", entry: team.entries[1] });

    const stale = await visit(first, team, bob);
    const bobs = await visit(second, team, bob);
    await stale.ended;
    const envelope = sealed(ann, bob, "live", 1);
    anns.line.send({ type: "live", envelope });
    expect((await bobs.hears("live")).envelope).toEqual(envelope);

    const slot = newSlot();
    await anns.line.request({ type: "invite", slot });
    const knock = (relay) => visit(relay, team, newIdentity(), { knock: { slot, sealed: Buffer.from(relay.origin) } });
    const knocks = await Promise.allSettled(relays.map(knock));
    const winner = knocks.findIndex(({ status }) => status === "fulfilled");
    expect(knocks[1 - winner].reason.message).toMatch(/invite has expired, was used/);
    expect(String((await anns.hears("knock")).sealed)).toBe(relays[winner].origin);

    // Each relay alone would take these. The second's count may begin anew between the two, so it can take rounds.
    const batch = (from, to, start) =>
      Array.from({ length: 101 }, (_, index) => sealed(from, to, "mail", start + index));
    const refusals = [];
    for (let start = 0; start < 4000; start += 200) {
      const [there, back] = [batch(ann, bob, start), batch(bob, ann, start)];
      await anns.line.request({ type: "put", envelopes: there });
      await bobs.hears("mail", ({ mail }) => mail.some(({ envelope }) => envelope.equals(there[0])));
      await bobs.line.request({ type: "put", envelopes: back }).catch(({ code }) => refusals.push(code));
      if (refusals.length > 0) break;
      await anns.hears("mail", ({ mail }) => mail.some(({ envelope }) => envelope.equals(back[0])));
      await new Promise((resolve) => setTimeout(resolve, 1300));
    }
    expect(refusals).toEqual(["relay-too-fast"]);

    const { text } = await page(second, "/metrics");
    for (const line of [
      "store_up 1",
      'envelopes_total{kind="live"} 1',
      'refusals_total{code="too-fast"} 1',
      "teams 1",
    ]) {
      expect(text).toContain(`\nstraw_relay_${line}\n`);
    }
    for (const secret of [team.id, ann.id, bob.id, slot, "127.0.0.1"]) expect(text).not.toContain(secret);

    expect(anns.frames.filter(({ type }) => type === "gone")).toEqual([]);
    second.process.kill("SIGTERM");
    expect((await anns.hears("gone")).device).toBe(bob.id);

    await cluster.nodes[0].kill();
    await anns.ended;
    await healthIs(first, 503);
    expect((await page(first, "/metrics")).text).toContain("\nstraw_relay_store_up 0\n");
    await expect(visit(first, team, ann)).rejects.toThrow(/503/);
    await cluster.nodes[0].start();
    await healthIs(first, 200);
    const back = await visit(first, team, bob);
    expect(Buffer.concat(back.frames.at(0).entries)).toEqual(Buffer.concat(team.entries));
  },
);

natsTest(
  "a relay logs in to NATS over TLS with the documented rights, and its secrets stay out of its log and of ps",
  async () => {
    const folder = mkdtempSync(join(tmpdir(), "sb-tls-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const [cert, key, seed] = ["cert.pem", "key.pem", "user.nk"].map((name) => join(folder, name));
    const subject = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    const making = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes ${subject}`.split(" ");
    execFileSync("openssl", [...making, "-out", cert, "-keyout", key], { stdio: "ignore" });
    const [user, password] = [nkeys.createUser(), "open/sesame"];
    writeFileSync(seed, `\ufeff${Buffer.from(user.getSeed())}\r\n\r\n`);
    const rights = `permissions: {
    publish: ["straw.>", "$JS.API.STREAM.>"]
    subscribe: ["straw.>", "_INBOX.>", "$JS.EVENT.ADVISORY.STREAM.LEADER_ELECTED.*"] }`;
    const cluster = await startNats(
      1,
      `tls { cert_file: "${cert}", key_file: "${key}", ca_file: "${cert}", verify: true }
     authorization { users: [{ user: relay, password: "${password}", ${rights} }, { nkey: ${user.getPublicKey()} }] }`,
    );
    const host = `127.0.0.1:${cluster.nodes[0].port}`;
    const tls = ["--nats-ca", cert, "--nats-cert", cert, "--nats-key", key];
    const token = (env, ...args) =>
      new Promise((resolve) => {
        const command = [relayProgram, "token", "--nats", `tls://${host}`, ...args];
        execFile(process.execPath, command, { env }, (_, stdout, stderr) => resolve(stdout + stderr));
      });

    const relay = RelayProcess.onNats(`tls://relay:${encodeURIComponent(password)}@${host}`, ...tls);
    onTestFinished(() => relay.close());
    await relay.start();
    const login = { NATS_USER: "relay", NATS_PASSWORD: password };
    const [byPassword, bySeed, wrong, untrusted] = await Promise.all([
      token(login, ...tls),
      token({}, ...tls, "--nats-creds", seed),
      token({ ...login, NATS_PASSWORD: "not-sesame" }, ...tls),
      token(login),
    ]);
    for (const printed of [byPassword, bySeed]) expect(printed).toMatch(/^sbt_\w+\n$/);
    expect(wrong).toMatch(/^straw-relay: cannot connect to NATS at 127.*Authorization Violation/);
    expect(untrusted).toMatch(/self.signed certificate/);

    const team = new PaperTeam(1);
    await visit(relay, team, team.devices[0], { found: { token: bySeed.trim(), entry: team.entries[0] } });
    await healthIs(relay, 200);
    const shown = execFileSync("ps", ["-ww", "-o", "args=", "-p", String(relay.process.pid)], { encoding: "utf8" });
    expect(shown).toContain("straw-relay");
    expect(relay.output + shown + wrong).not.toContain("sesame");
    expect(cluster.nodes[0].output).not.toMatch(/(Publish|Subscription) Violation/);
  },
);
