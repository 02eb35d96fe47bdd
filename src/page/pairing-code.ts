import sodium from "sodium-native";

/** Without the letters and digits that look alike. */
const alphabet = "ABCDEFGHJKMNPQRSTUVWXYZ23456789";
const length = 8;
const lifeMs = 10 * 60_000;
const missesAllowed = 5;

/** Works once, within ten minutes, and not after five wrong tries. It is held in memory only. */
export class PairingCode {
  readonly expiresAt: number;
  readonly #letters = Array.from({ length }, () => alphabet[sodium.randombytes_uniform(alphabet.length)]).join("");
  #triesLeft = missesAllowed;

  constructor(now: number) {
    this.expiresAt = now + lifeMs;
  }

  get text(): string {
    return `${this.#letters.slice(0, length / 2)}-${this.#letters.slice(length / 2)}`;
  }

  isOpen(now: number): boolean {
    return this.#triesLeft > 0 && now < this.expiresAt;
  }

  redeem(typed: string, now: number): boolean {
    if (!this.isOpen(now)) return false;
    const letters = Buffer.from(typed.toUpperCase().replaceAll(/[\s-]/g, ""));
    const fits = letters.length === length && sodium.sodium_memcmp(letters, Buffer.from(this.#letters));
    this.#triesLeft = fits ? 0 : this.#triesLeft - 1;
    return fits;
  }
}
