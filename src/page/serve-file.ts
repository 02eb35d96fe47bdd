import { readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { extname, join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";

const contentTypes: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".webmanifest": "application/manifest+json",
  ".json": "application/json",
};

const securityHeaders = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

export function answer(response: ServerResponse, status: number, text = ""): void {
  response.writeHead(status, { ...securityHeaders, "content-type": "text/plain; charset=utf-8" }).end(text);
}

/** Sends a file of the built page. Only a plain name is one: the folder has no subfolders. */
export async function serveFile(
  folder: string,
  name: string,
  { method, headers }: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  if (method !== "GET" && method !== "HEAD") return answer(response, 405);
  const type = /^[\w-]+\.\w+$/.test(name) && contentTypes[extname(name)];
  const body = type && (await readFile(join(folder, name)).catch(() => null));
  if (!body) return answer(response, 404);
  const zips = /\bgzip\b/.test(headers["accept-encoding"] ?? "");
  response.writeHead(200, { ...securityHeaders, "content-type": type, ...(zips && { "content-encoding": "gzip" }) });
  response.end(zips ? await promisify(gzip)(body) : body);
}
