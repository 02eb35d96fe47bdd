import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { Icon, type IconName } from "./icon.tsx";

interface ButtonProps {
  children?: ComponentChildren;
  icon?: IconName;
  /** Names a button that shows only its icon. */
  label?: string;
  title?: string;
  primary?: boolean;
  quiet?: boolean;
  danger?: boolean;
  submit?: boolean;
  disabled?: boolean;
  pressed?: boolean;
  /** While a promise that it returns is pending, further clicks do nothing. */
  onClick?(): unknown;
}

export function Button(props: ButtonProps): JSX.Element {
  const { children, icon, label, title, primary, quiet, danger, submit, disabled, pressed, onClick } = props;
  const [busy, setBusy] = useState(false);
  const click = (): void => {
    const work = busy ? undefined : onClick?.();
    if (!(work instanceof Promise)) return;
    setBusy(true);
    void work.finally(() => setBusy(false));
  };
  const looks = [primary && "primary", quiet && "quiet", danger && "danger", !children && "square"];
  return (
    <button
      type={submit ? "submit" : "button"}
      class={["button", ...looks].filter(Boolean).join(" ")}
      title={title ?? label}
      aria-label={label}
      aria-pressed={pressed}
      aria-busy={busy}
      aria-disabled={busy || undefined}
      disabled={disabled}
      onClick={click}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface ChoiceProps<Value> {
  label: string;
  value: Value;
  options: readonly (readonly [Value, ComponentChildren])[];
  onChange(value: NoInfer<Value>): void;
}

/** One of a few, side by side. */
export function Choice<Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>): JSX.Element {
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map(([option, title]) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {title}
        </button>
      ))}
    </fieldset>
  );
}
