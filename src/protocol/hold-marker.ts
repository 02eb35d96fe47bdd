import { join } from "node:path";
import type { Paths } from "./paths.ts";

/** Present while a pause, a budget or a breaker holds anybody. A pi that starts can afford to look for it. */
export const holdMarker = ({ state }: Paths): string => join(state, "holding");
