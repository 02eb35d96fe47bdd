/**
 * One process of the link's baseline: `sender`, `relay` or `receiver`, given its database and the next one's port.
 * Each commits a message and passes it on over ws. The ends use the link's own hash, cipher and signature.
 */
import { once } from "node:events";
import { DatabaseSync } from "node:sqlite";
import { WebSocket, WebSocketServer } from "ws";
import { decrypt, encrypt, hash, isSigned, keyPairsOf, sign } from "../../src/link/crypto/primitives.ts";

const [role, file, port] = process.argv.slice(2);
const key = Buffer.alloc(32, 1);
const bound = Buffer.alloc(160);
const signer = keyPairsOf(key).sign;

const database = new DatabaseSync(file);
database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE mail (body BLOB)");
const insert = database.prepare("INSERT INTO mail VALUES (?)");

const steps = {
  sender(text) {
    insert.run(text);
    const encrypted = encrypt(text, bound, key);
    return Buffer.concat([sign(hash("envelope", [bound, encrypted]), signer), encrypted]);
  },
  relay(envelope) {
    insert.run(envelope);
    return envelope;
  },
  receiver(envelope) {
    const [signature, encrypted] = [envelope.subarray(0, 64), envelope.subarray(64)];
    if (!isSigned(hash("envelope", [bound, encrypted]), signature, signer.publicKey)) throw new Error("forged");
    const text = decrypt(encrypted, bound, key);
    insert.run(text);
    return text;
  },
};

const next = new WebSocket(`ws://127.0.0.1:${port}`);
const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
server.on("connection", (socket) => socket.on("message", (bytes) => next.send(steps[role](bytes))));
await Promise.all([once(next, "open"), once(server, "listening")]);
process.send(server.address().port);
