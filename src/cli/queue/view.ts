import { type Component, type Editor, isKeyRelease, isKeyRepeat, parseKey } from "pi-tui";
import type { Client, InputOf } from "../../protocol/client.ts";
import type { QueueChange } from "../../protocol/commands/queue.ts";
import { printable } from "../../protocol/printable.ts";
import type { QueueItem } from "../../protocol/queue-view.ts";
import { reasonOf } from "../../protocol/refusal.ts";
import { fit, newEditor, noServer, paint, plain, type Screen } from "../screen.ts";
import { detailLines, headline, keyLine, listLines, offersVerdict } from "./draw.ts";
import { Picking } from "./picking.ts";
import { holdMs, idleRow, Selection } from "./selection.ts";

type Given = Omit<InputOf<"queue.answer">, "id">;

const moves: Readonly<Record<string, number>> = { n: 1, j: 1, down: 1, tab: 1, p: -1, k: -1, up: -1 };

/** The live queue in one pane: the list, the selected item in full, and the keys that answer it. */
export class QueueView implements Component {
  readonly selection = new Selection();
  /** Undefined while there is no server. */
  client: Client | undefined;
  readonly #screen: Screen;
  #notice = "";
  #scroll = 0;
  #shown: { item: QueueItem; excerpt: string; width?: number; lines?: string[] } | undefined;
  #picking: Picking | undefined;
  /** A text is bound to the item that it was begun for, whatever happens to the list meanwhile. */
  #draft: { title: string; editor: Editor } | undefined;

  constructor(screen: Screen) {
    this.#screen = screen;
    screen.tui.addInputListener((data) => {
      if (isKeyRelease(data)) return undefined;
      const key = parseKey(data) ?? "";
      if (this.#draft && key !== "escape") return undefined;
      this.#notice = "";
      if (this.#draft) this.#closeDraft();
      else this.#pressed(key, isKeyRepeat(data));
      this.#refresh();
      return { consume: true };
    });
  }

  apply(change: QueueChange): void {
    const { tui } = this.#screen;
    const hasArrival = this.selection.apply(change);
    this.#refresh();
    if (!hasArrival) return;
    // Not at the next frame, for which a busy net's idle items may already have used up the time.
    tui.renderNow();
    if (change.bell) tui.terminal.write("\x07");
  }

  invalidate(): void {}

  render(width: number): string[] {
    const { selection } = this;
    const height = this.#screen.tui.terminal.rows;
    const status = this.client ? headline(selection) : paint.red(noServer);
    const top = [
      `${paint.bold("Queue")}  ${status}`,
      ...listLines(selection, Math.max(2, Math.floor(height / 4)), width),
    ];
    const keys = selection.isHeld ? "" : paint.dim(keyLine(selection));
    const bottom = this.#draft
      ? [
          paint.bold(this.#draft.title),
          ...this.#draft.editor.render(width),
          this.#notice || paint.dim("enter sends · esc cancels"),
        ]
      : [this.#notice || plain(this.#picking?.progress() ?? ""), keys];
    const middle = this.#detail(Math.max(0, height - top.length - bottom.length), width);
    return [...top, ...middle, ...bottom].map((line) => fit(line, width));
  }

  #detail(height: number, width: number): string[] {
    const shown = this.#shown;
    if (shown && shown.width !== width)
      Object.assign(shown, { width, lines: detailLines(shown.item, shown.excerpt, width) });
    const all = shown?.lines ?? [];
    this.#scroll = Math.max(0, Math.min(this.#scroll, all.length - height));
    const lines = all.slice(this.#scroll, this.#scroll + height);
    const more = all.length - this.#scroll - height;
    if (more > 0 && height > 0) lines[height - 1] = paint.yellow(`… ${more + 1} more lines (space, b)`);
    return [...lines, ...Array(height - lines.length).fill("")];
  }

  /** Follows the selection, and draws. */
  #refresh(): void {
    const { tui } = this.#screen;
    const { item, isHeld } = this.selection;
    const before = this.#shown;
    if (!this.#draft && item !== before?.item) {
      const isSame = item?.id === before?.item.id;
      this.#shown = item && { item, excerpt: isSame ? (before?.excerpt ?? "") : "" };
      if (!isSame) this.#arrivedAt(item);
    }
    if (isHeld) setTimeout(() => tui.requestRender(), holdMs + 1).unref();
    tui.requestRender();
  }

  #arrivedAt(item: QueueItem | undefined): void {
    this.#scroll = 0;
    this.#picking = item && new Picking(item);
    if (!item) return;
    this.client
      ?.request("queue.show", { id: item.id })
      .then(({ excerpt }) => {
        if (this.#shown?.item.id === item.id) this.#shown = { item: this.#shown.item, excerpt };
        this.#screen.tui.requestRender();
      })
      .catch(() => {});
  }

  #pressed(key: string, isRepeat: boolean): void {
    const { selection } = this;
    const page = Math.ceil(this.#screen.tui.terminal.rows / 2);
    if (key === "q") this.#screen.quit();
    else if (Object.hasOwn(moves, key)) selection.move(moves[key] ?? 0);
    else if (key === "space" || key === "b") this.#scroll += key === "b" ? -page : page;
    else if (key === "h") selection.showsHidden = !selection.showsHidden;
    else if (selection.isHeld || isRepeat) selection.hold();
    else if (selection.item) this.#act(key, selection.item);
    else if (selection.row === idleRow && key === "enter") selection.unfolded = !selection.unfolded;
    else if (selection.row === idleRow && key === "x") void this.#send("queue.dismiss", { id: idleRow });
    selection.keepInRows();
  }

  #act(key: string, item: QueueItem): void {
    const { id, takes, name, command } = item;
    const answer = (given: Given): Promise<boolean> => this.#send("queue.answer", { id, ...given });
    const pick = (picks: string[][] | undefined): Promise<boolean> | boolean => !picks || answer({ pick: picks });
    const picking = takes.includes("pick") ? this.#picking : undefined;
    const reply = (text: string): Promise<boolean> | boolean => {
      if (item.questions.length > 1) return pick(picking?.answer([text]));
      return answer(takes.includes("reply") ? { reply: text } : { pick: [text] });
    };
    const offers = (word: "allow" | "deny"): boolean =>
      offersVerdict(item, word) || item.options.some((option) => option.toLowerCase() === word);
    if (key === "s") void this.#send("queue.skip", { id });
    else if (key === "x") void this.#send("queue.dismiss", { id });
    else if (key === "o") void this.#send("queue.open", { id });
    else if (key === "a" && offers("allow")) void answer({ answer: "allow" });
    else if (key === "d" && takes.includes("allow"))
      this.#openDraft(`Deny ${name}. The reason, if any:`, "", (reason) => answer({ answer: `deny ${reason}` }));
    else if (key === "d" && offers("deny")) void answer({ answer: "deny" });
    else if (key === "e" && takes.includes("edit"))
      this.#openDraft(`Allow ${name} to run:`, command ?? "", (edit) => answer({ edit }));
    else if (key === "r" && (picking || takes.includes("reply")))
      this.#openDraft(`Reply to ${name}:`, "", (text) => text !== "" && reply(text));
    else if (key === "enter") void pick(picking?.confirm());
    else if (/^[1-9]$/.test(key)) void pick(picking?.option(Number(key)));
  }

  /** The text stays until the server has taken it. */
  #openDraft(title: string, text: string, submit: (text: string) => Promise<boolean> | boolean): void {
    const { tui } = this.#screen;
    const editor = newEditor(tui);
    editor.setText(printable(text));
    editor.onSubmit = async (typed) => {
      editor.disableSubmit = true;
      if (await submit(typed)) this.#closeDraft();
      editor.setText(typed);
      editor.disableSubmit = false;
      this.#refresh();
    };
    this.#draft = { title: plain(title), editor };
    tui.setFocus(editor);
  }

  #closeDraft(): void {
    this.#draft = undefined;
    this.#screen.tui.setFocus(null);
    if (this.#shown?.item.id !== this.selection.row) this.selection.hold();
  }

  async #send(command: string, input: object): Promise<boolean> {
    const [isDone, words] = await (this.client
      ?.call(command, input, { text: true })
      .then(({ text }) => [true, text] as const)
      .catch((error: unknown) => [false, reasonOf(error)] as const) ?? ([false, "There is no server."] as const));
    this.#notice = (isDone ? paint.green : paint.red)(plain(words));
    this.#screen.tui.requestRender();
    return isDone;
  }
}
