import type { ComponentChildren, JSX } from "preact";
import { useRef, useState } from "preact/hooks";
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
  const [isSending, setSending] = useState(false);
  const [uploads, setUploads] = useState(0);
  const [problem, setProblem] = useState("");
  const picker = useRef<HTMLInputElement>(null);
  const cannotSend = !draft.trim() || isSending || uploads > 0;
  const attempt = (work: () => Promise<void>): Promise<void> => {
    setProblem("");
    return work().catch((error: unknown) => setProblem(reasonOf(error)));
  };
  const send = async (isOther: boolean): Promise<void> => {
    if (cannotSend) return;
    setSending(true);
    await attempt(async () => {
      await onSend(draft, isOther);
      // What was typed meanwhile is the start of the next message.
      setDraft((typed) => (typed.startsWith(draft) ? typed.slice(draft.length) : typed));
    });
    setSending(false);
  };
  const attach = async (event: Event, list: FileList | null | undefined): Promise<void> => {
    const files = [...(list ?? [])];
    if (!upload || files.length === 0) return;
    event.preventDefault();
    setUploads((count) => count + 1);
    await attempt(async () => {
      for (const file of files) {
        const { path } = await upload(file);
        setDraft((typed) => `${typed}${/(^|\n)$/.test(typed) ? "" : "\n"}${path}\n`);
      }
    });
    setUploads((count) => count - 1);
  };
  const onPicked = (event: JSX.TargetedEvent<HTMLInputElement>): void => {
    void attach(event, event.currentTarget.files);
    // Or picking the same file again would be no change.
    event.currentTarget.value = "";
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    // On a touch keyboard, Enter is the only way to a new line.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    void send(event.altKey && otherLabel !== undefined);
  };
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
        {upload && (
          <>
            {/* In the document: a browser may collect an input outside it while its chooser is open. */}
            <input ref={picker} type="file" multiple hidden onChange={onPicked} />
            <Button
              quiet
              icon="attach"
              label="Attach files, up to 20 MB each"
              onClick={() => picker.current?.click()}
            />
          </>
        )}
        <span class="grow muted">{uploads > 0 ? "Uploading…" : isSending && "Sending…"}</span>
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
