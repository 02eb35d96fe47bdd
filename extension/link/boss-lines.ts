import { withAnswers } from "../../src/protocol/link-questions.ts";
import { printable } from "../../src/protocol/printable.ts";
import { Refusal } from "../../src/protocol/refusal.ts";
import type { CliCommand } from "../../src/protocol/usage.ts";
import type { Membership } from "../membership.ts";

/** Runs a command differently inside pi. Return undefined to leave it to the usual route. */
type BossLineHook = (
  membership: Membership,
  command: CliCommand,
  input: Record<string, unknown>,
) => Promise<string | undefined>;

const reading = ["link", "link.requests", "link.messages", "link.wait", "link.units", "link.service"];
const answering = ["link.confirm", "link.answer"];
const showingInvite = ["link.invite", "link.invite.show"];
/** A dialog's text reaches the queue, so these stay out of it. */
const secret = ["token", "invite"];

/** What pi keeps for its footer and status lines. */
const piRows = 5;

const calledOff = (): Refusal => new Refusal("cancelled", "not confirmed, so nothing was done.");

function isAct({ name }: CliCommand, input: Record<string, unknown>): boolean {
  if (!name.startsWith("link.") || reading.includes(name)) return false;
  return !answering.includes(name) || input.verdict !== undefined;
}

/** Only the terminal sees it: it is in no message and no session file. */
function showPrivately({ context }: Membership, text: string, qr: string): Promise<void> {
  const code = qr.split("\n");
  const words = `${printable(text.replace(qr, ""))}\nOnly you see this. Press any key to close it.`.trim().split("\n");
  return context.ui.custom<void>((tui, _theme, _keys, done) => ({
    render(width) {
      const wrapped = (line: string): string[] => line.match(new RegExp(`.{1,${Math.max(width, 1)}}`, "g")) ?? [""];
      const lines = words.flatMap(wrapped);
      const fits = width >= (code[0]?.length ?? 0) && tui.terminal.rows >= code.length + lines.length + piRows;
      return [...(fits ? code : wrapped("A larger window also shows it as a QR code.")), ...lines];
    },
    handleInput: () => done(),
    invalidate() {},
  }));
}

/** Keys typed into a pane can come from a program, so each act is confirmed before it is done. */
const confirmActs: BossLineHook = async (membership, command, typed) => {
  if (!isAct(command, typed)) return undefined;
  const { ui, mode } = membership.context;
  const isPrivate = showingInvite.includes(command.name);
  if (isPrivate && mode !== "tui")
    throw new Refusal("no-screen", `this pi has no private screen. On a terminal, run: sb ${command.cli.words}`);
  const input = await withAnswers(command.name, typed, async (prompt) => {
    const answer = await ui.input(prompt);
    if (answer === undefined) throw calledOff();
    return answer;
  });
  const shown = Object.entries(input).filter(([field]) => !secret.includes(field));
  const details = [`${command.help}.`, ...shown.map(([field, value]) => `${field}: ${value}`)].join("\n");
  if (!(await ui.confirm(`Run sb ${command.cli.words}?`, printable(details)))) throw calledOff();
  const { result, text } = await membership.call(command.name, input, { asBoss: true, text: true });
  if (!isPrivate) return text;
  await showPrivately(membership, text, (result as { qr: string }).qr);
  return "The invite is open. To see it again: /boss link invite show";
};

export const linkBossLines: readonly BossLineHook[] = [confirmActs];
