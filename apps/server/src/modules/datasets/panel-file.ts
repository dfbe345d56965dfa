import type { Panel } from "@chalkline/estimation/internal";
import { decodePanel } from "@chalkline/ledger/internal";
import type { Dataset } from "../../platform/database/prisma.ts";
import type { ColumnFiles } from "../../platform/files/column-files.ts";

export type PanelFileAddress = Pick<Dataset, "keyId" | "panelDigest">;

/** Slow at a state's size, so it belongs off the request thread. */
export async function loadPanel(
  columns: ColumnFiles,
  { keyId, panelDigest }: PanelFileAddress,
): Promise<Panel> {
  return decodePanel(await columns.read(keyId, panelDigest));
}
