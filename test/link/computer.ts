import { Changes } from "../support/changes.ts";
import { TestNet } from "../support/test-net.ts";
import { towerNet } from "../tower/real-net.ts";

/** A net with a project and a name, and what the link tests ask of it. `view` is its newest `link.watch` item. */
export class Computer extends TestNet {
  #changes = new Changes();

  constructor(name, { config, files } = {}) {
    super(towerNet(config));
    this.name = name;
    this.files = files;
  }

  async start() {
    await super.start();
    this.project = this.repo("app", this.files);
    this.id = (await this.ask("link.on", { name: this.name })).device;
    return this;
  }

  async watch() {
    await super.watch();
    const onItem = (view) => {
      this.view = view;
      this.#changes.notify();
    };
    this.view = undefined;
    this.boss.request("link.watch", {}, { onItem }).catch(() => {});
    await this.sees(() => this.view);
  }

  get team() {
    return this.view.teams[0];
  }

  ask(command, input = {}) {
    return this.boss.request(command, input);
  }

  /** Waits for a condition, looking again after each change of the link's view. */
  sees(look) {
    return this.#changes.until(look, () => `${this.name} to see ${look} in ${JSON.stringify(this.view)}`);
  }

  member(other) {
    return this.team?.members.find(({ device }) => device === other.id);
  }

  alarm(pattern) {
    return this.sees(() => this.team.alarms.find((alarm) => pattern.test(alarm)));
  }

  async create(relay, origin = relay.origin) {
    await this.ask("link.create", { relay: origin, dir: this.project, token: await relay.quickToken() });
  }

  /** The joiner knocks with a new invite. */
  async knockedBy(joiner) {
    const { invite } = await this.ask("link.invite");
    const { words } = await joiner.ask("link.join", { invite, dir: joiner.project });
    const { id } = await this.sees(() => this.team.joins.find(({ choices }) => choices.includes(words)));
    return { id, words, invite };
  }

  async admit(joiner) {
    const { id, words } = await this.knockedBy(joiner);
    await this.ask("link.approve", { id, words });
    await Promise.all([this.sees(() => this.member(joiner)?.online), joiner.sees(() => joiner.member(this)?.online)]);
  }

  async send(to, message) {
    return (await this.ask("link.send", { device: to.id, message })).id;
  }

  /** Sends a message, and waits for its answer's text. */
  async question(to, message) {
    return (await this.ask("link.wait", { id: await this.send(to, message) })).text;
  }

  async letters(direction) {
    return (await this.ask("link.messages", { limit: 2000 })).filter((letter) => letter.direction === direction);
  }

  /** Waits until the messages so far fit. */
  async follows(fits) {
    const letters = new Map();
    const [changes, done] = [new Changes(), new AbortController()];
    const onItem = (letter) => {
      letters.set(letter.id, letter);
      changes.notify();
    };
    this.boss.request("link.follow", {}, { onItem, signal: done.signal }).catch(() => {});
    const seen = () => `${this.name}'s messages to fit ${fits}: ${JSON.stringify([...letters.values()].slice(-5))}`;
    return changes.until(() => fits([...letters.values()]), seen).finally(() => done.abort());
  }

  /** Waits until an incoming message holds the text. */
  got(text) {
    return this.follows((letters) => letters.find((letter) => letter.direction === "in" && letter.text.includes(text)));
  }

  confirm(command = "link.confirm") {
    return this.until(async () => (await this.ask(command))[0], `a confirm on ${this.name}`);
  }
}
