import type { Membership } from "./membership.ts";

const everyMs = 50;

/** Passes on the answer as it is written, but only while somebody watches. */
export function streamWhenWatched(membership: Membership): void {
  const { pi } = membership;
  let watched = false;
  let answer = "";
  let sent = 0;
  let timer: NodeJS.Timeout | undefined;

  function flush(): void {
    timer = undefined;
    if (!watched || sent === answer.length) return;
    const piece = { text: answer.slice(sent), restart: sent === 0 };
    sent = answer.length;
    if (membership.line.connected) membership.line.client.request("transcript.stream", piece).catch(() => {});
  }

  membership.onPush("watched", (isWatched) => {
    watched = isWatched;
    sent = 0;
    flush();
  });
  membership.on("down", () => {
    watched = false;
  });
  membership.untilEnd(
    pi.on("message_update", ({ assistantMessageEvent: event }) => {
      if (event.type !== "text_delta") return;
      answer += event.delta;
      if (watched && !timer) timer = setTimeout(() => membership.guarded(flush), everyMs);
    }),
    pi.on("message_end", () => {
      answer = "";
      sent = 0;
    }),
  );
}
