import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import * as z from "zod";
import { describeIssues, nameField } from "../protocol/fields.ts";
import type { Door } from "./loopback-listener.ts";
import { answer, serveFile } from "./serve-file.ts";

/** What the door asks of the list of phones. */
export interface Guests {
  /** The tunnel's address. Null while phone access is off. */
  readonly origin: string | null;
  isPaired(token: string): boolean;
  noteVisit(token: string): void;
  /** Resolves with the new device's token, or with null if the code is not good. */
  pair(code: string, name: string): Promise<string | null>;
}

/** The prefix makes a browser keep it to this host and to HTTPS. */
const cookieName = "__Host-straw-boss";
const cookieSeconds = 400 * 24 * 3600;
const longestForm = 1000;
const pairingFiles = new Set(["pair.js", "pair.css", "icon.svg"]);
const pairingForm = z.object({ code: z.string(), name: nameField });

const pathOf = ({ url = "" }: IncomingMessage): string => url.slice(1).split("?")[0] ?? "";

function tokenOf({ headers }: IncomingMessage): string {
  const cookie = headers.cookie?.split(/;\s*/).find((pair) => pair.startsWith(`${cookieName}=`));
  return cookie?.slice(cookieName.length + 1) ?? "";
}

/** What the user's HTTPS tunnel forwards to. Without a paired device's cookie, it serves only the pairing form. */
export function phoneDoor(guests: Guests, folder: string): Door {
  function isThroughTunnel({ headers }: IncomingMessage): boolean {
    const { origin } = guests;
    return origin === `https://${headers.host}` && (headers.origin ?? origin) === origin;
  }

  async function pair(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!request.headers.origin) return answer(response, 403);
    if (!(Number(request.headers["content-length"]) <= longestForm)) return answer(response, 413, "That is too long.");
    const form = pairingForm.safeParse(await json(request).catch(() => null));
    if (!form.success) return answer(response, 400, describeIssues(form.error));
    const token = await guests.pair(form.data.code, form.data.name);
    if (!token) return answer(response, 403, "That code is wrong, used or expired. sb gui pair makes a new one.");
    const attributes = `Path=/; Max-Age=${cookieSeconds}; Secure; HttpOnly; SameSite=Lax`;
    answer(response.setHeader("set-cookie", `${cookieName}=${token}; ${attributes}`), 200);
  }

  return {
    name: "phone",
    setting: "phonePort",
    admit(request) {
      const token = tokenOf(request);
      if (!isThroughTunnel(request) || pathOf(request) !== "ws" || !guests.isPaired(token)) return null;
      guests.noteVisit(token);
      return () => guests.isPaired(token);
    },
    async serve(request, response) {
      if (!isThroughTunnel(request))
        return answer(
          response,
          403,
          "Open the address given to sb gui pair. The tunnel must pass its Host header on.\n",
        );
      const path = pathOf(request);
      if (path === "pair" && request.method === "POST") return pair(request, response);
      if (guests.isPaired(tokenOf(request))) return serveFile(folder, path || "index.html", request, response);
      if (path === "" || pairingFiles.has(path)) return serveFile(folder, path || "pair.html", request, response);
      answer(response, 403, "This device is not paired.\n");
    },
  };
}
