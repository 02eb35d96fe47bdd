import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface DialogProps {
  label: string;
  onClose(): void;
  children: ComponentChildren;
}

/** Modal while it is rendered. Escape or a click beside it closes it, and focus goes back to where it was. */
export function Dialog({ label, onClose, children }: DialogProps): JSX.Element {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={element}
      class="dialog"
      aria-label={label}
      onCancel={onClose}
      onPointerDown={({ target }) => target === element.current && onClose()}
    >
      {children}
    </dialog>
  );
}
