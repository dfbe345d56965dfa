import { createHash, generateKeyPairSync, verify } from "node:crypto";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { corruptBytes, VERIFICATION_ERROR } from "../testing/corruption.ts";
import { createSigner } from "../testing/signer.ts";
import { openCheckpoint, signCheckpoint } from "./checkpoint.ts";
import { NoteSigner, NoteVerifier } from "./signed-note.ts";

const { privateKey, publicKey } = generateKeyPairSync("ed25519");
const signer = new NoteSigner(privateKey);
const tree = { size: 20852163, root: createHash("sha256").update("root").digest() };
const note = signCheckpoint(tree, signer);
const openNote = (text: string) => openCheckpoint(text, signer.verifier, "It");

it("writes what the C2SP formats describe", () => {
  const [origin, size, root, blank, signatureLine, end] = note.split("\n");
  expect([size, root, blank, end]).toEqual(["20852163", tree.root.toString("base64"), "", ""]);
  const [dash, name, encoded] = signatureLine.split(" ");
  expect([dash, name]).toEqual(["\u2014", origin]);

  const rawKey = publicKey.export({ type: "spki", format: "der" }).subarray(-32);
  const keyId = createHash("sha256").update(`${origin}\n\x01`).update(rawKey).digest().subarray(0, 4);
  const signature = Buffer.from(encoded, "base64");
  expect(signature.subarray(0, 4)).toEqual(keyId);
  expect(verify(null, Buffer.from(`${origin}\n${size}\n${root}\n`), publicKey, signature.subarray(4))).toBe(
    true,
  );
});

it("opens with the key's written form", () => {
  expect(openCheckpoint(note, NoteVerifier.parse(signer.verifier.toString()), "It")).toEqual(tree);
});

it("ignores the signatures of 16 witnesses, and extension lines", () => {
  const witnesses = Array.from({ length: 16 }, () =>
    createSigner().sign("other\n").slice("other\n\n".length),
  );
  expect(openNote(note + witnesses.join(""))).toEqual(tree);
  expect(openNote(signer.sign(`${note.split("\n\n")[0]}\nextension\n`))).toEqual(tree);
});

it("refuses another key, another log and a padded size", () => {
  const root = tree.root.toString("base64");
  expect(() => openNote(signCheckpoint(tree, createSigner()))).toThrow(/not signed by the key/);
  expect(() => openNote(signer.sign(`elsewhere\n1\n${root}\n`))).toThrow(/another log/);
  expect(() => openNote(signer.sign(`${signer.verifier.name}\n01\n${root}\n`))).toThrow(/not a checkpoint/);
});

it("refuses any damage to a checkpoint or a key", async () => {
  await fc.assert(
    fc.property(
      corruptBytes(Buffer.from(note)),
      corruptBytes(Buffer.from(signer.verifier.toString())),
      (text, key) => {
        expect(() => openNote(text.toString())).toThrow(VERIFICATION_ERROR);
        expect(() => NoteVerifier.parse(key.toString())).toThrow(VERIFICATION_ERROR);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});
