import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

interface DialogProps {
  label: string;
  /** A stray click beside it would lose what was typed. It must have a button that closes it. */
  holdsWork?: boolean;
  onClose(): void;
  children: ComponentChildren;
}

/** Modal while it is rendered. Escape or a click beside it closes it, and focus goes back to where it was. */
export function Dialog({ label, holdsWork, onClose, children }: DialogProps): JSX.Element {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  const onPointerDown = ({ target }: PointerEvent): void => {
    const dialog = element.current;
    // With its buttons locked, a phone has no other way out.
    if (target === dialog && (!holdsWork || dialog?.closest("fieldset:disabled"))) onClose();
  };
  return (
    <dialog ref={element} class="dialog" aria-label={label} onCancel={onClose} onPointerDown={onPointerDown}>
      {children}
    </dialog>
  );
}
