import { withStoreClient } from "../store/client.ts";
import type { StoreFlags } from "../store/options.ts";

export interface ExportFlags extends StoreFlags {
  readonly minStudents?: number;
  readonly out: string;
}

export async function savePublicFile(id: string, flags: ExportFlags): Promise<void> {
  const format = flags.out.endsWith(".parquet") ? "parquet" : "csv";
  const query = flags.minStudents === undefined ? "" : `?minStudents=${flags.minStudents}`;
  await withStoreClient(flags, (client) =>
    client.download(`releases/${encodeURIComponent(id)}/public.${format}${query}`, flags.out),
  );
  console.log(`Wrote ${flags.out}`);
}
