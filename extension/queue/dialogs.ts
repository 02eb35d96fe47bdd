import { stripVTControlCharacters } from "node:util";
import type { ExtensionUIContext, ExtensionUIDialogOptions } from "@earendil-works/pi-coding-agent";
import type { InputOf } from "../../src/protocol/client.ts";
import type { Outcome } from "../../src/protocol/queue-view.ts";
import { Refusal } from "../../src/protocol/refusal.ts";
import type { Membership } from "../membership.ts";
import { processFacts } from "../process-facts.ts";
import { race } from "./race.ts";

type Dialog = Pick<InputOf<"queue.dialog">, "kind" | "text" | "takes"> & { options?: string[] };

export type Dialogs = Pick<ExtensionUIContext, "select" | "confirm" | "input" | "editor" | "custom">;

const asksForSecret =
  /pass(word|phrase|code)|secret|token|credential|invite|(\b|_)(api_?)?key\b|\b(pin|otp|totp|2fa|mfa)\b|(verification|recovery|auth\w*|one.time) (code|phrase)/i;

const typed = (outcome: Outcome | null): string | undefined =>
  outcome?.verdict === "reply" ? outcome.text : undefined;

/** Secrets are typed only in their own terminal, and what is already in the field stays there too. */
function textDialog(title: string, hint: string | undefined, mayBeSecret: string): Dialog {
  return asksForSecret.test(mayBeSecret)
    ? { kind: "question", text: `${title}\nThis may be a secret, so the queue does not take it.`, takes: ["deny"] }
    : { kind: "question", text: [title, hint].filter(Boolean).join("\n"), takes: ["reply", "deny"] };
}

/**
 * Puts every extension's dialogs in the queue. pi has no event that can answer one, but its extensions share one
 * `ui` object, so its methods are wrapped. Returns them as they were.
 */
export function shareDialogs(membership: Membership): Dialogs {
  const { context } = membership;
  const { ui } = context;
  const { select, confirm, input, editor, custom } = ui;
  const own: Dialogs = { select, confirm, input, editor, custom };
  const isHeadless = Boolean(processFacts.launch) && context.mode === "rpc";

  function share<Value>(
    { options = [], ...dialog }: Dialog,
    given: ExtensionUIDialogOptions | undefined,
    local: ((options: ExtensionUIDialogOptions) => Promise<Value>) | null,
    fromQueue: (outcome: Outcome | null) => Value,
  ): Promise<Value> {
    return race(membership, {
      command: "queue.dialog",
      input: { ...dialog, options, holdsUpWork: isHeadless || !context.isIdle() },
      local: local && ((signal) => local({ ...given, signal })),
      fromQueue,
      failsWithQueue: isHeadless,
      signal: given?.signal,
    }).catch((error: unknown) => {
      if (error instanceof Refusal) return fromQueue(null);
      throw error;
    });
  }

  /** pi cannot close these from outside, so the queue only points to them. */
  function announce<Value>(text: string, shown: Promise<Value>): Promise<Value> {
    const closed = new AbortController();
    const dialog = { ticket: crypto.randomUUID(), kind: "question", text, options: [], takes: [], holdsUpWork: false };
    membership.line.client.call("queue.dialog", dialog, { signal: closed.signal }).catch(() => {});
    return shown.finally(() => closed.abort());
  }

  const shared: Dialogs = {
    confirm: (title, message, given) =>
      share(
        { kind: "permission", text: [title, message].filter(Boolean).join("\n"), takes: ["allow", "deny"] },
        given,
        (options) => confirm(title, message, options),
        (outcome) => outcome?.verdict === "allow",
      ),
    select: (title, choices, given) => {
      const labels = choices.map((choice) => stripVTControlCharacters(choice));
      return share(
        { kind: "question", text: stripVTControlCharacters(title), options: labels, takes: ["pick", "deny"] },
        given,
        (options) => select(title, choices, options),
        (outcome) => (outcome?.verdict === "pick" ? choices[labels.indexOf(outcome.picks[0]?.[0] ?? "")] : undefined),
      );
    },
    input: (title, placeholder, given) =>
      share(
        textDialog(title, placeholder, `${title} ${placeholder}`),
        given,
        (options) => input(title, placeholder, options),
        typed,
      ),
    editor: (title, prefill) => {
      if (!isHeadless) return announce(title, editor(title, prefill));
      return share(textDialog(title, prefill, title), undefined, null, typed);
    },
    // A custom screen that the boss opened, or a loader, asks nothing. One in the middle of a run does.
    custom: (factory, options) => {
      const shown = custom(factory, options);
      return context.mode === "tui" && !context.isIdle() ? announce("It shows a dialog of its own.", shown) : shown;
    },
  };
  Object.assign(ui, shared);
  membership.untilEnd(() => Object.assign(ui, own));
  return own;
}
