import { paneOf } from "../../../actors/hosts/pane-of.ts";
import { Refusal } from "../../../machines/refusal.ts";
import type { PageListener } from "../../page/page-listener.ts";
import type { PhoneAccess, pageCommands } from "../../protocol/commands/page.ts";
import { age } from "../../protocol/glance.ts";
import { pairingWords } from "../../protocol/pairing-words.ts";
import type { Dispatcher } from "../dispatcher.ts";
import { type Call, type Handlers, untilCancelled } from "../handler.ts";
import { table } from "../words.ts";

/** Who may enter is decided at the computer, so a lost phone cannot keep itself or another in. */
function notFromPhone<Input, Item, Output>(run: (call: Call<Input, Item>) => Output): typeof run {
  return (call) => {
    if (call.caller.door !== "phone") return run(call);
    throw new Refusal("not-from-phone", "a paired phone cannot manage access. Do this on the computer.");
  };
}

function accessText({ tunnel, devices }: PhoneAccess): string {
  if (!tunnel) return "Phone access is off. Turn it on with: sb gui pair <the address of your HTTPS tunnel>";
  const rows = devices.map(({ id, name, seenAt }) => [id, name, `last connected ${age(seenAt)} ago`]);
  return `${tunnel.origin} → ${tunnel.target}\n${table(rows) || "No phone is paired."}`;
}

export function pageHandlers(page: PageListener, dispatcher: Dispatcher): Handlers<typeof pageCommands> {
  const { phones } = page;
  return {
    gui: {
      run: notFromPhone(({ caller }) => {
        // The page has no environment of its own, so what is started there gets this shell's.
        dispatcher.beforeChange(caller);
        return { url: page.url };
      }),
      text: ({ url }) => url,
    },
    "gui.ticket": { run: notFromPhone(() => ({ url: page.newTicket() })) },
    "gui.ping": { run: () => null },
    "gui.pair": {
      run: notFromPhone(({ input, caller }) => {
        // A phone can type a /boss line into an agent's pane, and read the code off its screen.
        if (caller.actor && paneOf(caller.actor) && phones.access.devices.length > 0) {
          const remedy = "Run sb gui pair in another terminal, or use the page.";
          throw new Refusal("not-from-phone", `a paired phone can type in this pane, and read it. ${remedy}`);
        }
        return phones.offer(input.origin);
      }),
      text: pairingWords,
    },
    "gui.devices": { run: notFromPhone(() => phones.access), text: accessText },
    "gui.watch": { run: notFromPhone(({ send, signal }) => untilCancelled(signal, phones.watch(send))) },
    "gui.revoke": {
      run: notFromPhone(({ input }) => phones.revoke(input.device)),
      text: ({ name }) => `${name} is signed out.`,
    },
    "gui.rotate": {
      run: notFromPhone(() => ({ url: page.rotate() })),
      text: ({ url }) => `Everyone is signed out, and phone access is off. The page is now at ${url}`,
    },
  };
}
