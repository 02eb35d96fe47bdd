import sodium from "sodium-native";

/** Every hash, signature and key names its use, so that none can stand in for another. */
export type Purpose =
  "device" | "roster" | "names" | "envelope" | "hello" | "token" | "slot" | "knock" | "words" | "operate";

export interface KeyPair {
  publicKey: Buffer;
  secretKey: Buffer;
}

const nonceBytes = sodium.crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
const tagBytes = sodium.crypto_aead_xchacha20poly1305_ietf_ABYTES;

/** Runs a libsodium call that writes its result into a buffer. */
function filled(bytes: number, fill: (output: Buffer) => unknown): Buffer {
  const output = Buffer.alloc(bytes);
  fill(output);
  return output;
}

export const randomBytes = (bytes: number): Buffer => filled(bytes, sodium.randombytes_buf);
export const randomBelow = (bound: number): number => sodium.randombytes_uniform(bound);

/** BLAKE2b-256 of the purpose and the parts, each behind its length. With a key it is a MAC, or derives a key. */
export function hash(purpose: Purpose, parts: readonly (Buffer | string)[], key?: Buffer): Buffer {
  const framed = [`straw-link/1 ${purpose}`, ...parts].flatMap((part) => {
    const bytes = typeof part === "string" ? Buffer.from(part) : part;
    return [filled(4, (length) => length.writeUInt32BE(bytes.length)), bytes];
  });
  return filled(32, (output) => sodium.crypto_generichash_batch(output, framed, ...(key ? [key] : [])));
}

/** The signing and box key pairs of one 32-byte seed. */
export function keyPairsOf(seed: Buffer): { sign: KeyPair; box: KeyPair } {
  const subseed = (id: number): Buffer =>
    filled(32, (output) => sodium.crypto_kdf_derive_from_key(output, id, Buffer.from("sbdevice"), seed));
  const sign = { publicKey: Buffer.alloc(32), secretKey: Buffer.alloc(sodium.crypto_sign_SECRETKEYBYTES) };
  const box = { publicKey: Buffer.alloc(32), secretKey: Buffer.alloc(sodium.crypto_box_SECRETKEYBYTES) };
  sodium.crypto_sign_seed_keypair(sign.publicKey, sign.secretKey, subseed(1));
  sodium.crypto_box_seed_keypair(box.publicKey, box.secretKey, subseed(2));
  return { sign, box };
}

export const sign = (digest: Buffer, { secretKey }: KeyPair): Buffer =>
  filled(sodium.crypto_sign_BYTES, (signature) => sodium.crypto_sign_detached(signature, digest, secretKey));

export const isSigned = (digest: Buffer, signature: Buffer, publicKey: Buffer): boolean =>
  signature.length === sodium.crypto_sign_BYTES && sodium.crypto_sign_verify_detached(signature, digest, publicKey);

/** XChaCha20-Poly1305 under a random nonce, which leads the result. */
export function encrypt(plain: Buffer, bound: Buffer, key: Buffer): Buffer {
  return filled(nonceBytes + plain.length + tagBytes, (output) => {
    const [nonce, cipher] = [output.subarray(0, nonceBytes), output.subarray(nonceBytes)];
    sodium.randombytes_buf(nonce);
    sodium.crypto_aead_xchacha20poly1305_ietf_encrypt(cipher, plain, bound, null, nonce, key);
  });
}

/** Throws if anything was altered. */
export function decrypt(encrypted: Buffer, bound: Buffer, key: Buffer): Buffer {
  const [nonce, cipher] = [encrypted.subarray(0, nonceBytes), encrypted.subarray(nonceBytes)];
  return filled(cipher.length - tagBytes, (plain) =>
    sodium.crypto_aead_xchacha20poly1305_ietf_decrypt(plain, null, cipher, bound, nonce, key),
  );
}

export const sealFor = (plain: Buffer, publicKey: Buffer): Buffer =>
  filled(plain.length + sodium.crypto_box_SEALBYTES, (sealed) => sodium.crypto_box_seal(sealed, plain, publicKey));

/** Throws if it was altered, or sealed for another. */
export function unseal(sealed: Buffer, { publicKey, secretKey }: KeyPair): Buffer {
  return filled(sealed.length - sodium.crypto_box_SEALBYTES, (plain) => {
    if (!sodium.crypto_box_seal_open(plain, sealed, publicKey, secretKey)) throw new Error("it does not open");
  });
}

/** `crypto_kx`: a key for each direction. The side with the lower public key is the client. */
export function exchangeKeys({ publicKey, secretKey }: KeyPair, theirs: Buffer): { receive: Buffer; send: Buffer } {
  const keys = { receive: Buffer.alloc(32), send: Buffer.alloc(32) };
  const isClient = publicKey.compare(theirs) < 0;
  const exchange = isClient ? sodium.crypto_kx_client_session_keys : sodium.crypto_kx_server_session_keys;
  exchange(keys.receive, keys.send, publicKey, secretKey, theirs);
  return keys;
}

export const areEqual = (a: Buffer, b: Buffer): boolean => a.length === b.length && sodium.sodium_memcmp(a, b);
