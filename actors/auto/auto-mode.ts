import { type AutoStatus, autoChart, autoId } from "../../machines/auto/chart.ts";
import { itemChart } from "../../machines/queue/chart.ts";
import type { Items } from "../queue/items.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** The switch. Each item's own chart decides what becomes of it. */
export class AutoMode {
  readonly #runtime: Runtime;

  constructor(runtime: Runtime, items: Items) {
    this.#runtime = runtime;
    const tellItems = (type: "auto.on" | "auto.off"): void => {
      for (const { id } of items.open()) runtime.tell(itemChart, id, { type });
    };
    runtime.onEffect(autoChart, "items.park", () => tellItems("auto.on"));
    runtime.onEffect(autoChart, "items.return", () => tellItems("auto.off"));
  }

  isOn(): boolean {
    return this.status().on;
  }

  status(): AutoStatus {
    const auto = this.#runtime.actors.of(autoChart, autoId);
    return { on: auto?.active.has("on") ?? false, since: null, until: null, ...auto?.context };
  }

  switchOn(until: number | null): void {
    if (!this.#runtime.actors.get(autoId)) this.#runtime.create(autoChart, autoId, null);
    this.#runtime.ask(autoChart, autoId, { type: "on", at: this.#runtime.clock.now(), until });
  }

  switchOff(): void {
    if (this.isOn()) this.#runtime.ask(autoChart, autoId, { type: "off" });
  }
}
