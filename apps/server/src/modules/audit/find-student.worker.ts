import { computePseudonym } from "../../core/access/pseudonyms.ts";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { serveTask } from "../../platform/subprocess/serve.ts";
import { loadPanel, type PanelFileAddress } from "../datasets/worker-api.ts";
import { findPlacements, type Placement } from "./placements.ts";

export interface StudentSearch {
  readonly directory: string;
  readonly datasets: readonly (PanelFileAddress & { readonly id: string })[];
  readonly pseudonymKey: Uint8Array;
  readonly idOrPseudonym: string;
}

export interface FoundStudent {
  readonly studentId: string;
  /** By dataset, for those that hold the student. */
  readonly placements: ReadonlyMap<string, readonly Placement[]>;
}

serveTask(
  async ({ directory, datasets, pseudonymKey, idOrPseudonym }: StudentSearch): Promise<FoundStudent> => {
    const placements = new Map<string, Placement[]>();
    const prefix = computePseudonym(pseudonymKey, "student", "").slice(0, 2);
    const matchesPseudonym = (id: string): boolean =>
      computePseudonym(pseudonymKey, "student", id) === idOrPseudonym;
    let studentId = idOrPseudonym;
    for (const dataset of datasets) {
      const panel = await loadPanel(new ColumnFiles(directory), dataset);
      const { students } = panel.ids;
      if (placements.size === 0 && studentId.startsWith(prefix))
        studentId = students.find(matchesPseudonym) ?? studentId;
      const student = students.indexOf(studentId);
      if (student >= 0) placements.set(dataset.id, findPlacements(panel, student));
    }
    return { studentId, placements };
  },
);
