import { buffer } from "node:stream/consumers";
import { parquetReadObjects } from "hyparquet";
import tar from "tar-stream";
import { extractText } from "unpdf";

async function readPdfArchive(bytes: ArrayBuffer) {
  const archive = tar.extract();
  archive.end(Buffer.from(bytes));
  const texts = [];
  for await (const entry of archive) {
    const { text } = await extractText(new Uint8Array(await buffer(entry)));
    texts.push(entry.header.name.replace(/[-.]/g, " "), ...text);
  }
  return texts.join(" ").replace(/\s+/g, " ");
}

/** The text of a download. Parquet and PDF are compressed, so a search of their bytes would find no id. */
export async function readDownloadText(path: string, response: Response) {
  if (response.ok && path.endsWith(".tar")) return readPdfArchive(await response.arrayBuffer());
  if (!response.ok || !path.endsWith(".parquet")) return response.text();
  const rows = await parquetReadObjects({ file: await response.arrayBuffer() });
  return rows.map((row) => Object.values(row).join()).join("\n");
}
