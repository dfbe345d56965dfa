import type { Panel, RatingTable } from "../../panel/index.ts";
import { createSourcedRows } from "../../simulate/test-records.ts";
import { Random } from "../../statistics/index.ts";
import type { Components } from "../persistence/process.ts";

const OPTIONAL = ["se", "students", "percentile", "multiYearEstimate", "multiYearSe"] as const;

export interface RatingRow extends Partial<Record<(typeof OPTIONAL)[number], number>> {
  unit: number;
  year: number;
  estimate: number;
  grade?: number;
  subject?: string;
}

/** A study's input as if these rows had been imported from a ratings file. Unit 7 has the id U7. */
export function buildRatingsInput(inputRows: readonly RatingRow[]) {
  const getSubject = (row: RatingRow) => row.subject ?? "math";
  const subjects = [...new Set(inputRows.map(getSubject))].sort();
  const rows = inputRows.toSorted(
    (a, b) => a.unit - b.unit || getSubject(a).localeCompare(getSubject(b)) || a.year - b.year,
  );
  const hasColumn = (name: keyof RatingRow) => rows.some((row) => row[name] !== undefined);
  const ratings: RatingTable = {
    ...createSourcedRows(rows.length, 0),
    unit: Int32Array.from(rows, (row) => row.unit),
    subject: Uint8Array.from(rows, (row) => subjects.indexOf(getSubject(row))),
    year: Int16Array.from(rows, (row) => row.year),
    estimate: Float64Array.from(rows, (row) => row.estimate),
    ...(hasColumn("grade") && { grade: Int8Array.from(rows, (row) => row.grade ?? -1) }),
    ...Object.fromEntries(
      OPTIONAL.filter(hasColumn).map((name) => [name, Float64Array.from(rows, (row) => row[name] ?? NaN)]),
    ),
  };
  const ratedUnits = Array.from({ length: rows.at(-1)!.unit + 1 }, (_, unit) => `U${unit}`);
  const panel: Panel = {
    files: ["ratings.csv"],
    ids: { students: [], teachers: [], schools: [], classes: [], subjects, ratedUnits },
    teacherNames: [],
    schoolNames: [],
    scores: {
      ...createSourcedRows(0, 0),
      student: new Int32Array(),
      year: new Int16Array(),
      subject: new Uint8Array(),
      grade: new Int8Array(),
      score: new Float64Array(),
      school: new Int32Array(),
      attributes: new Map(),
    },
    ratings,
  };
  return { panel, runs: [] };
}

/** Each unit's true effects and their estimates, year by year. */
export function simulateCareers(
  { persistent, transient, carry, error }: Components,
  units: number,
  years: number,
  seed: number,
) {
  const random = new Random(seed);
  return Array.from({ length: units }, () => {
    const lasting = random.drawNormal(Math.sqrt(persistent));
    let transientEffect = random.drawNormal(Math.sqrt(transient));
    const effects = Array.from({ length: years }, () => {
      transientEffect = carry * transientEffect + random.drawNormal(Math.sqrt(transient * (1 - carry ** 2)));
      return lasting + transientEffect;
    });
    return {
      lasting,
      effects,
      estimates: effects.map((effect) => effect + random.drawNormal(Math.sqrt(error))),
    };
  });
}

export function simulateRatings(
  components: Components,
  units: number,
  years: number,
  seed: number,
): RatingRow[] {
  return simulateCareers(components, units, years, seed).flatMap(({ estimates }, unit) =>
    estimates.map((estimate, i) => ({ unit, year: 2010 + i, estimate, se: Math.sqrt(components.error) })),
  );
}
