import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../../actors/presence/ports.ts";

const secretName = /KEY|TOKEN|SECRET|PASS|CREDENTIAL/i;
const shortest = 8;
const mask = "[secret]";

/** A key in base64 can start with a slash too. */
const isPath = (value: string): boolean => value.startsWith("/") && existsSync(value);

/** What pi's `/login` has stored, as variables. Its tokens are renewed, so read it again now and then. */
export function storedLogins(agentFolder: string): Environment {
  const found: [string, string][] = [];
  try {
    JSON.parse(readFileSync(join(agentFolder, "auth.json"), "utf8").trim(), (field, value: unknown) => {
      const name = field === "access" || field === "refresh" ? "TOKEN" : field;
      if (typeof value === "string") found.push([`${name}_${found.length}`, value]);
      return value;
    });
  } catch {
    // Then pi has none either.
  }
  return Object.fromEntries(found);
}

/** Keeps the box's own secrets, such as its model's key, out of what an operator is shown. */
export class Secrets {
  readonly #learnt = new WeakSet<Environment>();
  /** The longest first. */
  #values: string[] = [];

  learn(environment: Environment): void {
    if (this.#learnt.has(environment)) return;
    this.#learnt.add(environment);
    const forms = Object.entries(environment)
      .filter(([name, value]) => secretName.test(name) && value.length >= shortest && !isPath(value))
      // A tool's arguments are shown as JSON.
      .flatMap(([, value]) => [value, JSON.stringify(value).slice(1, -1)]);
    this.#values = [...new Set([...this.#values, ...forms])].sort((a, b) => b.length - a.length);
  }

  hide<Value>(value: Value): Value {
    if (typeof value === "string")
      return this.#values.reduce((text: string, secret) => text.replaceAll(secret, mask), value) as Value;
    if (Array.isArray(value)) return value.map((item) => this.hide(item)) as Value;
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.hide(item)])) as Value;
  }

  /** For text that comes in pieces: an end that could be the start of a secret waits for the next piece. */
  hideInPieces(): (piece: string, restart: boolean) => string {
    let held = "";
    return (piece, restart) => {
      const text = this.hide((restart ? "" : held) + piece);
      let cut = Math.max(0, text.length - (this.#values[0]?.length ?? 0));
      while (cut < text.length && !this.#values.some((secret) => secret.startsWith(text.slice(cut)))) cut++;
      held = text.slice(cut);
      return text.slice(0, cut);
    };
  }
}
