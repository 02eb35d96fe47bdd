import { Changes } from "../support/changes.ts";

/** A controller's view of a box's terminal. `ended` resolves with the refusal that ended it. */
export function openTerminal(controller, who) {
  const changes = new Changes();
  const terminal = {
    raw: "",
    text: "",
    keys: (data) => controller.ask("pane.keys", { who, data }),
    /** A request for each key. */
    async type(keys) {
      for (const key of keys) await terminal.keys(key);
    },
    shows: (wanted) =>
      changes.until(
        () => (typeof wanted === "string" ? terminal.text.includes(wanted) : wanted.test(terminal.text)),
        () => `${wanted} on:\n${terminal.text}`,
      ),
  };
  const onItem = ({ text }) => {
    // biome-ignore lint/suspicious/noControlCharactersInRegex: a screen's styles
    Object.assign(terminal, { raw: text, text: text.replaceAll(/\x1b\[\d+m/g, "") });
    changes.notify();
  };
  terminal.ended = controller.boss.request("pane.watch", { who }, { onItem }).catch((refusal) => refusal);
  return terminal;
}

/** The actors of boxes, as a controller's page has them. */
export function followBoxes(controller) {
  const [actors, changes] = [new Map(), new Changes()];
  const onItem = ({ actors: changed, gone = [] }) => {
    for (const id of gone) actors.delete(id);
    for (const actor of changed) if (actor.box?.device && actor.position) actors.set(actor.id, actor);
    changes.notify();
  };
  controller.boss.request("net.watch", { boxes: true }, { onItem }).catch(() => {});
  const names = () => [...actors.values()].map(({ name, position }) => (position === "tower" ? position : name)).sort();
  return {
    actors,
    are: (...wanted) =>
      changes.until(
        () => `${names()}` === `${wanted}`,
        () => `${wanted}, not ${names()}`,
      ),
  };
}
