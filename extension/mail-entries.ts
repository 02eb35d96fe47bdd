import type { CustomMessageEntry, ExtensionAPI, SessionEntry } from "@earendil-works/pi-coding-agent";

const customType = "straw-boss";

/** The server's messages, as pi is to store them. */
export const mailMessage = (
  content: CustomMessageEntry["content"],
  ids: string[],
): Parameters<ExtensionAPI["sendMessage"]>[0] => ({ customType, content, display: true, details: { ids } });

export const isMail = (entry: SessionEntry): entry is CustomMessageEntry =>
  entry.type === "custom_message" && entry.customType === customType;

export const idsIn = (entry: SessionEntry): string[] =>
  (isMail(entry) && (entry.details as { ids?: string[] } | undefined)?.ids) || [];
