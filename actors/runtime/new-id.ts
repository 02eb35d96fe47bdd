const alphabet = "0123456789abcdefghjkmnpqrstvwxyz";

/** 50 random bits behind a prefix that says what it names. */
export function newId(prefix: string): string {
  const letters = Array.from(crypto.getRandomValues(new Uint8Array(10)), (byte) => alphabet[byte % alphabet.length]);
  return `${prefix}-${letters.join("")}`;
}
