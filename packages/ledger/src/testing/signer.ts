import { generateKeyPairSync } from "node:crypto";
import { NoteSigner } from "../log/signed-note.ts";

export const createSigner = () => new NoteSigner(generateKeyPairSync("ed25519").privateKey);
