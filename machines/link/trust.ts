/** From least to most. */
export const trustLevels = ["reply", "forward", "dispatch"] as const;
export type Trust = (typeof trustLevels)[number];

export const trustWords: Readonly<Record<Trust, string>> = {
  reply: "its runs read the project's tracked files and answer; anything else needs a confirm here",
  forward: "as reply, and its own computer may answer those confirms too",
  dispatch: "its runs have the tower's full tools, and can open mains that have a shell",
};
