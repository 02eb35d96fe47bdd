/** What the boss is told when a relay misbehaves or refuses. `who` is a teammate's name. */
const alarmWords = {
  altered: () => "An envelope was altered on its way, and was discarded.",
  stranger: () => "An envelope from a device that is not in the team was discarded.",
  readdressed: (who) => `The relay delivered an envelope that ${who} meant for another, and it was discarded.`,
  repeated: (who) => `The relay repeated an envelope from ${who}; it counted once.`,
  gap: (who) => `The relay dropped or reordered envelopes from ${who}; they were asked for again.`,
  "held-back": (who) => `The relay took mail from ${who} and did not pass it on; it came directly instead.`,
  dropped: (who) => `The relay took mail for ${who}, who is online, but no receipt came; it is being sent again.`,
  withheld: (who) => `The relay withholds roster changes that ${who} has; its envelope was discarded.`,
  fork: (who) =>
    `The roster is forked: ${who} has another history, and is not heard. Restart both servers; the one whose roster is not the relay's is then told how to get back in.`,
  rollback: () => "The relay's roster is older than this computer's, so the missing changes were sent to it again.",
  astray: () =>
    "The relay holds another roster than this computer. To get back in, run sb link leave --force with the team's name here; then an admin runs sb link remove for this computer, and invites it again.",
  "bad-entry": () => "The relay sent a roster change that is forged or does not follow the last; it was discarded.",
  "bad-knock": () => "A request to join did not come from the invite's holder unchanged, so the invite was ended.",
  "other-device": () => "An invite that was pinned to one device was used by another, so it was ended.",
  "bad-key": (who) =>
    `The roster holds no working key for writing to ${who}. An admin must rotate it, or remove that device.`,
  unreadable: (who) => `${who} sent something that this version cannot read. Do you both run the same one?`,
  quota: () => "The team's mail quota at the relay is full. Messages wait here until teammates fetch theirs.",
  refused: () => "The relay refuses this computer, and shows no removal to justify it.",
} satisfies Record<string, (who: string) => string>;

export type AlarmCode = keyof typeof alarmWords;

export interface Alarm {
  code: AlarmCode;
  who: string | null;
}

export const alarmText = ({ code, who }: Alarm): string => alarmWords[code](who ?? "a teammate");
