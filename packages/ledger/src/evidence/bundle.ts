import { selectHashedColumns } from "../digests/encoding.ts";
import { digestChunks } from "../digests/hash.ts";
import { encodePanel } from "../digests/panel-codec.ts";
import { computeResultDigest } from "../digests/result-digest.ts";
import type { EventOf } from "../log/events.ts";
import { packArchive } from "./archive.ts";
import type { BundleParts } from "./bundle-parts.ts";
import { writeReport } from "./report.ts";

export const BUNDLE_FORMAT = "chalkline-bundle 1\n";

export const BUNDLE_FILES = {
  format: "format.txt",
  report: "report.txt",
  inputs: "inputs.panel",
  settings: "settings.json",
  results: "results.json",
  lineage: "lineage.json",
  proofs: "proofs.json",
} as const;

export interface UnsealedBundle {
  /** To be followed by the seal of the entry that logs `digests`. */
  readonly contents: Uint8Array;
  readonly digests: Pick<EventOf<"run.bundled">, "contentsDigest" | "inputsDigest" | "resultsDigest">;
}

const encodeIndentedJson = (value: unknown): Buffer => Buffer.from(`${JSON.stringify(value, null, 2)}\n`);

export function packBundle(parts: BundleParts): UnsealedBundle {
  const { panel, result, settings, intakeSteps, modelSteps, rows, proofs } = parts;
  const inputs = Buffer.concat(encodePanel(panel));
  const estimates = result.estimates.map(selectHashedColumns);
  const { contents, contentsDigest } = packArchive({
    [BUNDLE_FILES.format]: Buffer.from(BUNDLE_FORMAT),
    [BUNDLE_FILES.report]: Buffer.from(writeReport(parts)),
    [BUNDLE_FILES.settings]: encodeIndentedJson(settings),
    [BUNDLE_FILES.lineage]: encodeIndentedJson({ intakeSteps, modelSteps, rows }),
    [BUNDLE_FILES.proofs]: encodeIndentedJson(proofs),
    [BUNDLE_FILES.results]: Buffer.from(JSON.stringify({ ...result, estimates })),
    [BUNDLE_FILES.inputs]: inputs,
  });
  return {
    contents,
    digests: {
      contentsDigest,
      inputsDigest: digestChunks([inputs]),
      resultsDigest: computeResultDigest(result),
    },
  };
}
