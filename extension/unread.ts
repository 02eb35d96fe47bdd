import type { CustomMessageEntry, SessionEntry } from "@earendil-works/pi-coding-agent";
import { idsIn, isMail, mailMessage } from "./mail-entries.ts";
import type { Membership } from "./membership.ts";
import { processFacts } from "./process-facts.ts";

/** A request that failed, as for a context that is too long, has read nothing. */
const isAnswer = (entry: SessionEntry): boolean =>
  entry.type === "message" && entry.message.role === "assistant" && entry.message.stopReason !== "error";

function unreadIn(branch: SessionEntry[]): CustomMessageEntry[] {
  return branch.slice(branch.findLastIndex(isAnswer) + 1).filter(isMail);
}

/** Call as a session is left for one that the same actor goes on in. */
export function packUnread({ context }: Membership): void {
  processFacts.unread = unreadIn(context.sessionManager.getBranch());
}

/**
 * A message that woke nobody is delivered, and waits in the conversation for the next turn. So it goes along when the
 * user leaves that conversation, or that branch of it.
 */
export function takeUnreadAlong(membership: Membership): void {
  const { pi, context } = membership;
  function append(unread: CustomMessageEntry[]): void {
    if (unread.length === 0) return;
    const present = new Set(context.sessionManager.getBranch().flatMap(idsIn));
    for (const entry of unread.filter((entry) => !idsIn(entry).every((id) => present.has(id))))
      pi.sendMessage(mailMessage(entry.content, idsIn(entry)), { triggerTurn: false });
  }

  append(processFacts.unread?.splice(0) ?? []);
  membership.untilEnd(
    pi.on("session_tree", ({ oldLeafId }) => {
      if (oldLeafId) append(unreadIn(context.sessionManager.getBranch(oldLeafId)));
    }),
  );
}
