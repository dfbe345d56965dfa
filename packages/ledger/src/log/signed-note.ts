import { createHash, createPublicKey, type KeyObject, sign, verify } from "node:crypto";
import { digestChunks } from "../digests/hash.ts";
import { throwVerificationError } from "../failure.ts";

// The format is that of c2sp.org/signed-note, with Ed25519 keys.
const ED25519 = 0x01;
const KEY_ID_BYTES = 4;
const MAX_SIGNATURES = 100;
const VERIFIER_KEY = /^([^\s+]+)\+[0-9a-f]{8}\+([A-Za-z0-9+/]{44})$/;
const SIGNATURE_LINE = /^— ([^\s+]+) ([A-Za-z0-9+/]+={0,2})$/;

/** A named public key. */
export class NoteVerifier {
  readonly name: string;
  readonly id: Buffer;
  /** SHA-256 of the key's 32 bytes, for people to compare. */
  readonly fingerprint: string;
  private readonly typedKey: Buffer;
  private readonly key: KeyObject;

  constructor(name: string, publicKey: Buffer) {
    this.name = name;
    this.typedKey = Buffer.concat([Uint8Array.of(ED25519), publicKey]);
    this.id = createHash("sha256")
      .update(`${name}\n`)
      .update(this.typedKey)
      .digest()
      .subarray(0, KEY_ID_BYTES);
    this.fingerprint = digestChunks([publicKey]);
    const jwk = { kty: "OKP", crv: "Ed25519", x: publicKey.toString("base64url") };
    this.key = createPublicKey({ key: jwk, format: "jwk" });
  }

  static parse(text: string): NoteVerifier {
    const [, name, typedKey] =
      VERIFIER_KEY.exec(text) ??
      throwVerificationError("The key is not a public key, which is written NAME+ID+BASE64.");
    const verifier = new NoteVerifier(name, Buffer.from(typedKey, "base64").subarray(1));
    if (verifier.toString() !== text)
      throwVerificationError("The public key is damaged, or is not an Ed25519 key.");
    return verifier;
  }

  toString(): string {
    return `${this.name}+${this.id.toString("hex")}+${this.typedKey.toString("base64")}`;
  }

  /** Returns the note's text if this key signed it. Others' signatures, such as a witness's, are ignored. */
  open(note: string, subjectName: string): string {
    const split = note.lastIndexOf("\n\n");
    // eslint-disable-next-line no-control-regex
    if (split < 0 || !note.endsWith("\n") || /[\0-\t\v-\x1f]/.test(note))
      throwVerificationError(`${subjectName} is not a signed note.`);
    const text = note.slice(0, split + 1);
    const lines = note.slice(split + 2, -1).split("\n");
    if (lines.length > MAX_SIGNATURES)
      throwVerificationError(`${subjectName} has more than ${MAX_SIGNATURES} signatures.`);

    const signatures = lines.flatMap((line) => {
      const [, name, encoded] =
        SIGNATURE_LINE.exec(line) ?? throwVerificationError(`${subjectName} has a malformed signature line.`);
      const bytes = Buffer.from(encoded, "base64");
      if (bytes.toString("base64") !== encoded)
        throwVerificationError(`${subjectName} has a malformed signature line.`);
      const isOwnKey = name === this.name && bytes.subarray(0, KEY_ID_BYTES).equals(this.id);
      return isOwnKey ? [bytes.subarray(KEY_ID_BYTES)] : [];
    });
    if (signatures.length === 0)
      throwVerificationError(`${subjectName} is not signed by the key ${this.fingerprint}.`);
    if (!signatures.every((signature) => verify(null, Buffer.from(text), this.key, signature))) {
      throwVerificationError(`${subjectName} does not match its signature.`);
    }
    return text;
  }
}

export class NoteSigner {
  readonly verifier: NoteVerifier;
  private readonly privateKey: KeyObject;

  /** The name comes from the key, so that no two stores' logs share one. */
  constructor(privateKey: KeyObject) {
    const publicKey = Buffer.from(createPublicKey(privateKey).export({ format: "jwk" }).x ?? "", "base64url");
    this.verifier = new NoteVerifier(`chalkline/${digestChunks([publicKey]).slice(0, 16)}`, publicKey);
    this.privateKey = privateKey;
  }

  /** `text` must end with a newline. */
  sign(text: string): string {
    const signature = Buffer.concat([this.verifier.id, sign(null, Buffer.from(text), this.privateKey)]);
    return `${text}\n— ${this.verifier.name} ${signature.toString("base64")}\n`;
  }
}
