import type { Membership } from "../membership.ts";

/** Herdr's pi integration shows a pi as blocked while it hears this. It counts, so each start needs its end. */
export function showDialogsInHerdr(membership: Membership): void {
  const { pi } = membership;
  if (!process.env.HERDR_PANE_ID) return;
  let isBlocked = false;
  const set = (active: boolean, label?: string): void => {
    if (active !== isBlocked) pi.events.emit("herdr:blocked", { active, label });
    isBlocked = active;
  };
  membership.untilEnd(
    pi.on("ui_prompt_start", ({ kind, title }) => set(true, title ?? kind)),
    pi.on("ui_prompt_end", () => set(false)),
    () => set(false),
  );
}
