import type { Core } from "../../../actors/core.ts";
import { findActor } from "../../../actors/presence/directory.ts";
import type { TranscriptEntry, transcriptCommands } from "../../protocol/commands/transcript.ts";
import { entryWords } from "../../transcript/entry-words.ts";
import { Follower } from "../../transcript/follow.ts";
import { readTranscriptPage } from "../../transcript/read-page.ts";
import { type Handlers, untilCancelled } from "../handler.ts";
import { callingAgent } from "./agent.ts";

const entriesText = (entries: TranscriptEntry[]): string => entries.map(entryWords).filter(Boolean).join("\n");

export function transcriptHandlers({ runtime, presence }: Core): Handlers<typeof transcriptCommands> {
  const { actors, transaction } = runtime;
  /** Matched by file and not by actor, since a tower's text is written by its run. */
  const followers = new Set<Follower>();
  const followersOf = (path: string | null | undefined): Follower[] =>
    path ? [...followers].filter((follower) => follower.path === path) : [];
  const announce = (path: string | null): void => {
    const watched = followersOf(path).length > 0;
    for (const { id, about } of actors.all())
      if (path && about.transcript === path) presence.push(id, "watched", watched);
  };
  presence.onLink((id, connected) => {
    if (connected && followersOf(actors.get(id)?.about.transcript).length > 0) presence.push(id, "watched", true);
  });

  return {
    "transcript.page": {
      run: ({ input: { who, limit, before } }) =>
        readTranscriptPage(findActor(actors, who).about.transcript, limit, before),
      text: ({ entries }) => entriesText(entries) || "It has said nothing yet.",
    },
    "transcript.watch": {
      run({ input, signal, send }) {
        const { id, about } = findActor(actors, input.who);
        const follow = (path: string | null): Follower => {
          const started = new Follower(path, input.limit, send);
          followers.add(started);
          announce(path);
          return started;
        };
        const unfollow = (): void => {
          follower.close();
          followers.delete(follower);
          announce(follower.path);
        };
        let follower = follow(about.transcript);
        const stop = transaction.onCommit(({ actors: changed }) => {
          const path = changed.find((actor) => actor.id === id)?.about.transcript;
          if (path === undefined) return;
          if (path === follower.path) return follower.look();
          unfollow();
          follower = follow(path);
        });
        return untilCancelled(signal, () => {
          stop();
          unfollow();
        });
      },
      line: (change) => (change.type === "streaming" ? "" : entriesText(change.entries)),
    },
    "transcript.stream": {
      run({ input, caller }) {
        for (const follower of followersOf(callingAgent(caller).about.transcript))
          follower.streaming(input.text, input.restart);
        return null;
      },
    },
  };
}
