import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { reasonOf } from "../../machines/refusal.ts";
import { Button } from "./button.tsx";
import { Problem } from "./layout.tsx";
import { useDraft } from "./use-draft.ts";

interface ComposerProps {
  draftKey: string;
  placeholder: string;
  sendLabel?: string;
  /** A second way to send, also by Alt+Enter. */
  otherLabel?: string;
  /** If it rejects, the reason is shown and the draft stays. */
  onSend(text: string, isOther: boolean): Promise<unknown>;
  /** Stores a file that was picked, pasted or dropped, and resolves with its path, which joins the draft. */
  upload?(file: File): Promise<{ path: string }>;
  /** More controls, left of the send button. */
  children?: ComponentChildren;
}

export function Composer(props: ComposerProps): JSX.Element {
  const { draftKey, placeholder, sendLabel = "Send", otherLabel, onSend, upload, children } = props;
  const [draft, setDraft] = useDraft(draftKey);
  const [doing, setDoing] = useState("");
  const [problem, setProblem] = useState("");
  const attempt = async (what: string, work: () => Promise<void>): Promise<void> => {
    if (doing) return;
    setDoing(what);
    setProblem("");
    await work().catch((error: unknown) => setProblem(reasonOf(error)));
    setDoing("");
  };
  const send = (isOther: boolean): Promise<void> =>
    attempt("Sending…", async () => {
      if (!draft.trim()) return;
      await onSend(draft, isOther);
      // What was typed meanwhile is the start of the next message.
      setDraft((typed) => (typed.startsWith(draft) ? typed.slice(draft.length) : typed));
    });
  const attach = (event: Event, list: FileList | null | undefined): void => {
    const files = [...(list ?? [])];
    if (!upload || files.length === 0) return;
    event.preventDefault();
    void attempt("Uploading…", async () => {
      for (const file of files) {
        const { path } = await upload(file);
        setDraft((typed) => `${typed}${/(^|\n)$/.test(typed) ? "" : "\n"}${path}\n`);
      }
    });
  };
  const pick = (): void => {
    const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
    input.onchange = (event) => attach(event, input.files);
    input.click();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    // On a touch keyboard, Enter is the only way to a new line.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    void send(event.altKey && otherLabel !== undefined);
  };
  const cannotSend = !draft.trim() || doing !== "";
  return (
    <div class="composer">
      <textarea
        rows={1}
        value={draft}
        placeholder={placeholder}
        aria-label={placeholder}
        onInput={({ currentTarget }) => setDraft(currentTarget.value)}
        onKeyDown={onKeyDown}
        onPaste={(event) => attach(event, event.clipboardData?.files)}
        onDrop={(event) => attach(event, event.dataTransfer?.files)}
      />
      <Problem>{problem}</Problem>
      <div class="composer-bar">
        {upload && <Button quiet icon="attach" label="Attach files, up to 20 MB each" onClick={pick} />}
        <span class="grow muted">{doing}</span>
        {children}
        {otherLabel && (
          <Button title="Alt+Enter" disabled={cannotSend} onClick={() => send(true)}>
            {otherLabel}
          </Button>
        )}
        <Button primary icon="send" title="Enter" disabled={cannotSend} onClick={() => send(false)}>
          {sendLabel}
        </Button>
      </div>
    </div>
  );
}
