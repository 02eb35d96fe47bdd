import { createAtom, useSelector } from "@xstate/store-preact";

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function read(): string[] {
  const parts = location.hash.slice(1).split("/").filter(Boolean).map(decode);
  return parts.length > 0 ? parts : ["map"];
}

/** The address after `#/`, in parts. The first names a view. */
export const route = createAtom(read());
addEventListener("hashchange", () => route.set(read()));

export const useRoute = (): string[] => useSelector(route, (parts) => parts);

export const hrefOf = (...parts: string[]): string => `#/${parts.map(encodeURIComponent).join("/")}`;

export function go(...parts: string[]): void {
  location.hash = hrefOf(...parts);
}

/** Changes the address without adding to the browser's history. */
export function replaceRoute(...parts: string[]): void {
  history.replaceState(null, "", hrefOf(...parts));
  route.set(parts);
}
