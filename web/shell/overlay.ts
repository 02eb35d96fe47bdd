import { createAtom } from "@xstate/store-preact";

/** What lies over the view. The `menu` is the sidebar on a phone. */
export const overlay = createAtom<"palette" | "keys" | "menu" | null>(null);
