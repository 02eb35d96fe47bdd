import "./views.css";
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { reasonOf } from "../../machines/refusal.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import type { IconName } from "../ui/icon.tsx";
import { Problem } from "../ui/layout.tsx";

/** The fields that were filled in, by name. */
export type Values = Partial<Record<string, string>>;

interface FormProps {
  title: string;
  /** The words on the button that does it. */
  verb: string;
  danger?: boolean;
  /** If it rejects, the reason is shown and the form stays as it was typed. */
  onSubmit(values: Values): Promise<unknown>;
  children: ComponentChildren;
}

function FormDialog({
  title,
  verb,
  danger,
  onSubmit,
  onClose,
  children,
}: FormProps & { onClose(): void }): JSX.Element {
  const [state, setState] = useState({ busy: false, problem: "" });
  const [isEdited, setEdited] = useState(false);
  const submit = (event: JSX.TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const filled = [...new FormData(event.currentTarget)].filter(([, value]) => String(value).trim());
    setState({ busy: true, problem: "" });
    onSubmit(Object.fromEntries(filled) as Values).then(onClose, (error: unknown) =>
      setState({ busy: false, problem: reasonOf(error) }),
    );
  };
  return (
    <Dialog label={title} holdsWork={isEdited} onClose={onClose}>
      <form class="dialog-body words" onSubmit={submit} onInput={() => setEdited(true)}>
        <h2>{title}</h2>
        {children}
        <Problem>{state.problem}</Problem>
        <div class="inline at-end">
          <Button onClick={onClose}>Cancel</Button>
          <Button submit primary={!danger} danger={danger} disabled={state.busy}>
            {verb}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

interface FormButtonProps extends FormProps {
  /** Without it, the button shows only its icon. */
  text?: string;
  icon?: IconName;
  quiet?: boolean;
  primary?: boolean;
}

/** A button that first asks: for some fields, or only whether the boss means it. */
export function FormButton({ text, icon, quiet, primary, ...form }: FormButtonProps): JSX.Element {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button
        icon={icon}
        quiet={quiet}
        primary={primary}
        label={text ? undefined : form.title}
        onClick={() => setOpen(true)}
      >
        {text}
      </Button>
      {open && <FormDialog {...form} onClose={() => setOpen(false)} />}
    </>
  );
}

interface FieldProps {
  name: string;
  label: string;
  hint?: string;
  initial?: string;
  required?: boolean;
  type?: "text" | "password" | "lines";
  /** Makes it a menu of values, each with its words. */
  options?: readonly (readonly [string, string])[];
}

export function Field({ name, label, hint, initial, required, type = "text", options }: FieldProps): JSX.Element {
  const shared = { name, required, placeholder: hint, defaultValue: initial, autocomplete: "off" };
  const typed =
    type === "lines" ? (
      <textarea rows={4} {...shared} />
    ) : (
      <input type={type as "text"} autocapitalize="off" {...shared} />
    );
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: each branch is a control
    <label class="field">
      {label}
      {options ? (
        <select name={name}>
          {options.map(([value, words]) => (
            <option key={value} value={value}>
              {words}
            </option>
          ))}
        </select>
      ) : (
        typed
      )}
    </label>
  );
}
