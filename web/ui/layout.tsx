import type { ComponentChildren, JSX } from "preact";
import { Icon, type IconName } from "./icon.tsx";

interface Titled {
  title: string;
  /** Buttons at the right of the title. */
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** A view: its title bar, and a body that scrolls. With `fill`, the body is a flex column that scrolls nothing. */
export function Page({ title, actions, fill, children }: Titled & { fill?: boolean }): JSX.Element {
  return (
    <>
      <header class="page-head">
        <h1>{title}</h1>
        <div class="page-actions">{actions}</div>
      </header>
      {fill ? (
        <div class="panel">{children}</div>
      ) : (
        <Scroll label={title}>
          <div class="column">{children}</div>
        </Scroll>
      )}
    </>
  );
}

/** Takes the remaining room and scrolls, by keyboard too. */
export function Scroll({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
    <section class="scroll" aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

export function Section({ title, actions, children }: Titled): JSX.Element {
  return (
    <section class="section">
      <div class="section-head">
        <h2>{title}</h2>
        {actions}
      </div>
      {children}
    </section>
  );
}

export function Empty({ icon, title, children }: Omit<Titled, "actions"> & { icon: IconName }): JSX.Element {
  return (
    <div class="empty">
      <span class="empty-icon">
        <Icon name={icon} />
      </span>
      <h2>{title}</h2>
      <div>{children}</div>
    </div>
  );
}

export function Problem({ children }: { children: ComponentChildren }): JSX.Element | null {
  return children ? (
    <p class="problem" role="alert">
      <Icon name="alert" />
      <span>{children}</span>
    </p>
  ) : null;
}
