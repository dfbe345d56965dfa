import type { ColumnFiles } from "./column-files.ts";

/** Returns the file's address. The salt keeps that digest from confirming a guess at `content`. */
export function writeEncryptedJson(columns: ColumnFiles, keyId: string, content: object): Promise<string> {
  const text = JSON.stringify({ version: 1, salt: crypto.randomUUID(), ...content });
  return columns.write(keyId, Buffer.from(text));
}

export async function readEncryptedJson<Content>(
  columns: ColumnFiles,
  keyId: string,
  address: string,
): Promise<Content> {
  return JSON.parse((await columns.read(keyId, address)).toString()) as Content;
}
