import { unpack } from "msgpackr";
import { pack } from "../../src/link/crypto/packing.ts";
import { sign } from "../../src/link/crypto/primitives.ts";
import { RelayLine } from "../../src/link/relay-line.ts";
import { helloDigest } from "../../src/relay/frames.ts";
import { PaperTeam } from "../link/paper-team.ts";

export const helloOf = (team, device, challenge, more) => ({
  type: "hello",
  team: team.id,
  keys: device.keys,
  signature: sign(helloDigest(challenge, team.id), device.sign),
  known: 0,
  found: null,
  knock: null,
  ...more,
});

/** As large as a sealed message of 500 bytes. A relay reads only an envelope's header. */
const filling = { encrypted: Buffer.alloc(620, "sealed"), signature: Buffer.alloc(64) };

/** A device that is only its line. Unlike a real one it never sends anything again, so a relay's loss shows. */
class SwarmDevice {
  online = false;

  constructor(swarm, team, identity) {
    Object.assign(this, { swarm, team, identity });
  }

  /** Resolves once it is welcomed. */
  connect(relays, hello) {
    const welcomed = Promise.withResolvers();
    let seen;
    this.line = new RelayLine(relays, {
      hello: (challenge) => helloOf(this.team, this.identity, challenge, hello),
      hear: (frame) => {
        if (frame.type === "welcome") {
          [this.online, seen] = [true, new Set()];
          welcomed.resolve();
        } else if (frame.type === "mail") {
          for (const { envelope } of frame.mail) this.swarm.arrived(unpack(unpack(envelope).bound), this, seen);
          this.line.send({ type: "take", cursors: frame.mail.map(({ cursor }) => cursor) });
        }
      },
      lost: (why) => {
        this.online = false;
        welcomed.reject(why);
      },
    });
    return welcomed.promise;
  }

  put(to, seq) {
    if (!this.online) return Promise.reject(new Error("offline"));
    const { id: team, roster } = this.team;
    const position = { team, epoch: roster.epochs.length, length: roster.hashes.length, head: roster.hashes.at(-1) };
    const bound = pack({ ...position, from: this.identity.id, to: to.identity.id, lane: "mail", seq });
    return this.line.request({ type: "put", envelopes: [pack({ bound, ...filling })] });
  }
}

/** Many teams of bare devices, and the account of what they sent and got. */
export class Swarm {
  acknowledged = 0;
  refused = 0;
  /** Envelopes that came twice on one connection, or to the wrong device. */
  faults = 0;
  /** Envelopes that came again on a new connection, because the word that they were taken was lost. */
  offeredAgain = 0;
  /** From the put to the arrival. */
  latencies = [];
  /** Acknowledged, and not arrived. */
  missing = new Set();
  #sentAt = [0];
  #arrived = new Set();
  #unanswered = 0;
  #settled = () => {};

  constructor(teams, size) {
    this.teams = Array.from({ length: teams }, () => {
      const team = new PaperTeam(size);
      return team.devices.map((identity) => new SwarmDevice(this, team, identity));
    });
  }

  /** Connects each team's first device, which founds it. */
  async found(tokens, relays) {
    await Promise.all(
      this.teams.map(async ([admin], index) => {
        const [entry, ...entries] = admin.team.entries;
        await admin.connect(relays, { found: { token: tokens[index], entry } });
        for (const next of entries) await admin.line.request({ type: "append", entry: next });
      }),
    );
  }

  /** One envelope in one request. Resolves with whether it was acknowledged. */
  async send(from, to) {
    const seq = this.#sentAt.push(performance.now()) - 1;
    this.#unanswered++;
    const isStored = await from.put(to, seq).then(
      () => true,
      () => false,
    );
    this.#unanswered--;
    this[isStored ? "acknowledged" : "refused"]++;
    if (isStored && !this.#arrived.has(seq)) this.missing.add(seq);
    this.#settled();
    return isStored;
  }

  arrived({ to, seq }, device, seen) {
    if (seen.has(seq) || to !== device.identity.id) this.faults++;
    else if (this.#arrived.has(seq)) this.offeredAgain++;
    else this.latencies.push(performance.now() - this.#sentAt[seq]);
    seen.add(seq);
    this.#arrived.add(seq);
    this.missing.delete(seq);
    this.#settled();
  }

  /** Resolves once all that was acknowledged has arrived, or the time is up. */
  async drained(ms) {
    const { promise, resolve } = Promise.withResolvers();
    const timer = setTimeout(resolve, ms);
    this.#settled = () => this.#unanswered === 0 && this.missing.size === 0 && resolve();
    this.#settled();
    await promise;
    clearTimeout(timer);
  }

  close() {
    for (const device of this.teams.flat()) device.line?.close();
  }
}
