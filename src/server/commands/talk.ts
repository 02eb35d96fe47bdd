import type * as z from "zod";
import type { Core } from "../../../actors/core.ts";
import { findActor } from "../../../actors/presence/directory.ts";
import { timeLimit, until } from "../../../actors/runtime/until.ts";
import { saidNothing } from "../../../actors/tower/conversations.ts";
import type { Desk } from "../../../actors/tower/ports.ts";
import { theBoss } from "../../../machines/message.ts";
import { Refusal } from "../../../machines/refusal.ts";
import type { headCommands } from "../../protocol/commands/head.ts";
import type { Talk, talkInput, towerCommands } from "../../protocol/commands/tower.ts";
import { deskState, eventLine, instructionLine } from "../../protocol/desk-words.ts";
import { withoutIdentity } from "../../protocol/environment.ts";
import { chooseWorkspace } from "../../tower/choose-workspace.ts";
import { deskViewOf } from "../../tower/desk-view.ts";
import type { TowerServices } from "../../tower/services.ts";
import { type Call, type Handlers, untilCancelled } from "../handler.ts";

type TalkCall = Call<z.output<typeof talkInput>>;
type TalkCommands = typeof headCommands & Pick<typeof towerCommands, "tower" | "tower.watch">;

const usualWaitSeconds = 120;
const linesShown = 6;

function talkText(talk: Talk | null, { input, caller }: TalkCall, isHeld: (desk: string) => boolean): string {
  if (!talk) return "There is no head tower yet. Your first message makes it: sb head <text>";
  const { desk, id, answer, queue, questions, conversation, instructions } = talk;
  const open = instructions.filter(({ state }) => state === "waiting" || state === "received").map(instructionLine);
  if (id) {
    const later = caller.actor
      ? "Its answer will show here."
      : `It goes on without you. See: sb ${desk.position === "head" ? "head" : `tower -w ${desk.name}`}`;
    if (answer !== null && open.length === 0) return answer;
    if (answer === null && isHeld(desk.id))
      return `Sent to ${desk.name}. It answers once sb pause, a budget or a breaker no longer holds it. See: sb queue`;
    return [answer ?? `Sent to ${desk.name}.`, ...open, later].join("\n");
  }
  if (input.new || input.text) return `${desk.name} starts a new conversation.`;
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ["", title, ...lines.map((line) => `  ${line.replaceAll("\n", "\n    ")}`)] : [];
  const said = conversation
    .slice(-linesShown)
    .map(({ from, text }) => `${from === "boss" ? "you" : desk.name}: ${text}`);
  return [
    `${desk.name}: ${deskState(talk)}`,
    ...(desk.attention ? [desk.attention.text] : []),
    ...section("Queue", queue.map(eventLine)),
    ...section("Open questions", questions),
    ...section("Instructions", instructions.slice(-linesShown).map(instructionLine)),
    ...section("Conversation", said),
  ].join("\n");
}

/** The boss's conversations with towers and the head. */
export function talkHandlers(
  { runtime, environments }: Core,
  services: TowerServices,
  openPane: (tower: Desk) => Promise<unknown>,
): Handlers<TalkCommands> {
  const { towers, runs, head } = services;
  const now = ({ id }: Desk): Desk => towers.desk(id) as Desk;
  const isHeld = (desk: string): boolean => runs.isHeld(desk);

  function begin(opened: Desk, { input, caller }: TalkCall): Talk {
    const isNew = input.text?.trim() === "new";
    const desk = input.new || isNew ? towers.ask(opened, { type: "new" }) : opened;
    let id: string | null = null;
    if (input.text && !isNew) {
      const draft = { from: theBoss, to: desk.id, kind: "message", wakes: true, text: input.text };
      id = towers.deliver(draft, { limited: true }).id;
      towers.conversations.answerIn(desk, caller.actor?.id ?? null);
    }
    return { ...deskViewOf(services, now(desk)), id, answer: null };
  }

  /** The head has answered only when what it handed on has come back, and it has had its say on that. */
  function isAnswered(desk: Desk, message: string, sentAt: number): boolean {
    const event = towers.inbox.get(message);
    if (event) return event.parked;
    if (desk.context.workspace !== null)
      return !runs.get(desk.context.run ?? undefined)?.context.boss.includes(message);
    return desk.active.has("open.work.idle") && head.open().every(({ createdAt }) => createdAt < sentAt);
  }

  async function talk(open: () => Desk, call: TalkCall): Promise<Talk> {
    const sentAt = runtime.clock.now();
    const begun = call.finish(() => begin(open(), call));
    const { id } = begun;
    const desk = towers.desk(begun.desk.id) as Desk;
    // In pi the answer comes by itself, and a command that waited would hold up the boss's typing.
    const seconds = call.input.wait ?? (call.caller.actor ? 0 : usualWaitSeconds);
    if (!id || seconds === 0 || isHeld(desk.id)) return begun;
    await runtime.transaction.committed();
    const signal = AbortSignal.any([call.signal, timeLimit(runtime.clock, seconds * 1000)]);
    const answered = await until(runtime, () => isAnswered(now(desk), id, sentAt), signal);
    const view = deskViewOf(services, now(desk));
    const said = towers.conversations.answersTo(desk, id);
    const words = desk.context.workspace === null ? said.at(-1) : said.join("\n\n");
    return { ...view, id, answer: words || (answered ? (view.runs.at(-1)?.note ?? saidNothing) : null) };
  }

  return {
    tower: {
      async run(call) {
        const workspace = await chooseWorkspace(towers, call.caller, call.input.workspace);
        const talked = await talk(() => towers.open(workspace), call);
        if (call.input.pane) await openPane(towers.desk(talked.desk.id) as Desk);
        return talked;
      },
      text: (talked, call) =>
        call.input.pane && !talked.id ? `The pane of ${talked.desk.name} is open.` : talkText(talked, call, isHeld),
    },
    head: {
      async run(call) {
        const { input, caller } = call;
        if (!towers.head() && (!input.text || input.text.trim() === "new")) return null;
        // Out of the handler's first transaction, so that the receipt is the one that `talk` stores.
        await Promise.resolve();
        return talk(() => {
          const desk = towers.openHead();
          if (caller.door === "socket") environments.remember(desk.id, withoutIdentity(caller.env));
          return desk;
        }, call);
      },
      text: (talked, call) => talkText(talked, call, isHeld),
    },
    "tower.watch": {
      run({ input, send, signal }) {
        const desk = towers.desk(findActor(runtime.actors, input.who).id);
        if (!desk) throw new Refusal("no-tower", `${input.who} is no tower.`);
        const show = (): void => send(deskViewOf(services, now(desk)));
        return runtime.transaction.whenSettled(() => {
          show();
          const stop = runtime.transaction.onCommit(({ actors }) => {
            if (actors.some(({ id, about }) => id === desk.id || about.parent === desk.id)) show();
          });
          return untilCancelled(signal, stop);
        });
      },
    },
  };
}
