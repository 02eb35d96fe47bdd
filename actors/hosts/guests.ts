import type { ProcessId } from "../../machines/chart.ts";
import { type GuestContext, type GuestFacts, guestChart, guestKey } from "../../machines/hosts/guest.ts";
import type { Core } from "../core.ts";
import type { Actor } from "../runtime/actor.ts";
import { newId } from "../runtime/new-id.ts";
import { groupOf } from "../runtime/registry.ts";

export type Guest = Actor<GuestContext>;

/** Subagents that another package runs. Its launcher's word and its own hello come in either order. */
export class Guests {
  readonly #core: Core;

  constructor(core: Core) {
    const { runtime, presence } = core;
    this.#core = core;
    presence.register(guestChart, {
      report: ({ id }, report) => runtime.tell(guestChart, id, { type: "report", ...report }),
      profile: ({ context: { name, kind } }) => ({
        name,
        position: "subagent",
        prompt: "",
        allowedTools: null,
        footer: `${name} · ${kind}`,
        interrupted: false,
      }),
    });
    runtime.onAnyStep(({ before, actor }) => {
      if (!actor.ended || before?.ended) return;
      for (const { id } of runtime.actors.living(guestChart, groupOf.parent(actor.id)))
        runtime.tell(guestChart, id, { type: "launcherEnded" });
    });
  }

  launched(transcript: string, facts: GuestFacts): Guest {
    const { id } = this.#named(transcript, facts);
    return this.#core.runtime.ask(guestChart, id, { type: "launched", ...facts });
  }

  /** `facts` count only for a child that nobody has announced. */
  connected(transcript: string, process: ProcessId, facts: GuestFacts): Guest {
    return this.#core.runtime.ask(guestChart, this.#named(transcript, facts).id, { type: "connected", process });
  }

  finished(transcript: string, launcher: string): void {
    const guest = this.#find(transcript);
    if (guest?.context.parent === launcher) this.#core.runtime.tell(guestChart, guest.id, { type: "finished" });
  }

  #find(transcript: string): Guest | undefined {
    const { actors } = this.#core.runtime;
    return actors.of(guestChart, actors.holder(guestKey(transcript))?.id);
  }

  #named(transcript: string, facts: GuestFacts): Guest {
    return this.#find(transcript) ?? this.#core.runtime.create(guestChart, newId("a"), { ...facts, transcript });
  }
}
