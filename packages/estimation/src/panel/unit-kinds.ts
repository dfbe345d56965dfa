import { ChalklineError } from "../errors/index.ts";
import type { Factor } from "./column.ts";
import type { Panel, ScoreTable } from "./panel.ts";

/** The kinds of unit whose effect a model can estimate. */
export const UNIT_KINDS = ["teacher", "school", "district"] as const;
export type UnitKind = (typeof UNIT_KINDS)[number];

/** Where a panel holds the units of one kind, and how students are linked to them. */
export interface UnitKindDefinition {
  /** Whether a unit is a person, whose id and name are replaced wherever pseudonyms apply. */
  readonly isPerson: boolean;
  /**
   * `roster`: a student has any number of these units, taken from the roster if the panel has one.
   * `score`: a score row names at most one.
   */
  readonly linkSource: "roster" | "score";
  /** The units' ids in the input files, indexed by unit code. */
  readonly getIds: (panel: Pick<Panel, "ids" | "scores">) => readonly string[];
  /** The units' names, indexed by unit code; null where the files give none. */
  readonly getNames: (panel: Panel) => readonly (string | null)[];
  /** The unit code of each score row; undefined if the score file has no such column. */
  readonly getScoreUnits: (scores: ScoreTable) => Int32Array | undefined;
}

/** Districts are an attribute of the scores, and have no entry in `Panel.ids`. */
function findDistrictColumn({ attributes }: ScoreTable): Factor | undefined {
  const column = attributes.get("district_id");
  return column?.kind === "factor" ? column : undefined;
}

function getDistrictIds({ scores }: Pick<Panel, "scores">): readonly string[] {
  return findDistrictColumn(scores)?.labels ?? [];
}

/** What differs between unit kinds. Other code reads these properties, or a `Record<UnitKind, …>` of its own. */
export const UNIT_KIND_DEFINITIONS: Readonly<Record<UnitKind, UnitKindDefinition>> = {
  teacher: {
    isPerson: true,
    linkSource: "roster",
    getIds: ({ ids }) => ids.teachers,
    getNames: ({ teacherNames }) => teacherNames,
    getScoreUnits: ({ teacher }) => teacher,
  },
  school: {
    isPerson: false,
    linkSource: "score",
    getIds: ({ ids }) => ids.schools,
    getNames: ({ schoolNames }) => schoolNames,
    getScoreUnits: ({ school }) => school,
  },
  district: {
    isPerson: false,
    linkSource: "score",
    getIds: getDistrictIds,
    getNames: (panel) => panel.districtNames ?? getDistrictIds(panel).map(() => null),
    getScoreUnits: (scores) => findDistrictColumn(scores)?.codes,
  },
};

/**
 * Narrows stored text to a unit kind.
 * @param text A stored `unitKind` value.
 * @throws `INVALID_INPUT` if `text` is not in `UNIT_KINDS`.
 */
export function parseUnitKind(text: string): UnitKind {
  const kind = UNIT_KINDS.find((candidate) => candidate === text);
  if (kind) return kind;
  throw new ChalklineError("INVALID_INPUT", `Unit kind "${text}" is not one of ${UNIT_KINDS.join(", ")}.`);
}
