import type * as z from "zod";
import type { Column, Factor, Numeric, Panel, UnitYearTable } from "../panel/index.ts";
import { parseSettings } from "../registry/index.ts";
import { SIMULATED_SUBJECTS, simulationSettings } from "./settings.ts";
import { computeCourseValues, isHighestGrade, listTestedSubjects } from "./courses.ts";
import { isTenured, type Teacher } from "./staff.ts";
import { createSourcedRows, TestRecords } from "./test-records.ts";
import { DistrictSimulation } from "./district-simulation.ts";

/** What a teacher really added in one year, in units of achievement (about one standard deviation of scores). */
export interface TrueTeacherEffect {
  readonly teacher: number;
  readonly school: number;
  readonly grade: number;
  readonly year: number;
  readonly subject: string;
  readonly effect: number;
  /** The part of `effect` that never changes. */
  readonly persistent: number;
}

/** What a school adds each year, apart from its teachers. */
export interface TrueSchoolEffect {
  readonly school: number;
  readonly subject: string;
  readonly effect: number;
}

export interface SimulatedDistrict {
  readonly panel: Panel;
  readonly truth: { readonly teachers: TrueTeacherEffect[]; readonly schools: TrueSchoolEffect[] };
}

interface UnitYear {
  readonly unit: number;
  readonly year: number;
}

/**
 * Simulates test scores, rosters and staff files with known true effects.
 *
 * @param inputSettings Size, variances and seed. `chalkline simulate --help` lists them.
 * @example
 * const { panel, truth } = simulateDistrict({ seed: 2, schools: 6, years: 3 });
 * console.log(panel.scores.length, truth.teachers[0].effect);
 */
export function simulateDistrict(inputSettings: z.input<typeof simulationSettings> = {}): SimulatedDistrict {
  const settings = parseSettings(simulationSettings, inputSettings);
  const simulation = new DistrictSimulation(settings);
  const cohorts = settings.grades + settings.years - 1;
  const records = new TestRecords((simulation.enrolled / settings.grades) * cohorts, settings);
  const subjects = listTestedSubjects(settings);
  const appendCourseValues = (values: readonly number[]): number[] => [
    ...values,
    ...computeCourseValues(values, settings),
  ];
  const trueEffects: TrueTeacherEffect[] = [];
  const teacherYears: (UnitYear & Teacher)[] = [];
  const schoolYears: (UnitYear & { principal: number })[] = [];

  for (let year = settings.lastYear - settings.years + 1; year <= settings.lastYear; year++) {
    simulation.teachYear((studentYear) => records.add(year, studentYear));
    for (const { teacher, school, grade } of simulation.staff.posts) {
      teacherYears.push({ unit: teacher.code, year, ...teacher });
      const [effects, persistent] = [
        SIMULATED_SUBJECTS.map((_, i) => simulation.staff.computeEffect(teacher, i)),
        teacher.persistent,
      ].map((values) => (isHighestGrade(grade, settings) ? appendCourseValues(values) : values));
      effects.forEach((effect, i) =>
        trueEffects.push({
          teacher: teacher.code,
          school,
          grade,
          year,
          subject: subjects[i],
          effect,
          persistent: persistent[i],
        }),
      );
    }
    simulation.schools.forEach(({ principal }, unit) => schoolYears.push({ unit, year, principal }));
    if (year < settings.lastYear) simulation.advanceYear();
  }

  const withRoster = settings.coTeaching > 0;
  const teachers = createIds("T", simulation.staff.hired);
  const schools = createIds("S", settings.schools);
  const files = ["scores", "teachers", "schools", ...(withRoster ? ["roster"] : [])];
  const panel: Panel = {
    files: files.map((name) => `simulated-${name}.csv`),
    ids: {
      students: createIds("P", simulation.enrolled),
      teachers,
      schools,
      classes: settings.classesPerTeacher > 1 ? createIds("C", settings.classesPerTeacher) : [],
      subjects: records.subjects,
      ratedUnits: [],
    },
    teacherNames: teachers.map((id) => `Simulated teacher ${id.slice(1)}`),
    schoolNames: schools.map((id) => `Simulated school ${id.slice(1)}`),
    scores: records.buildScoreTable(files.indexOf("scores"), !withRoster),
    ...(withRoster && { roster: records.buildRosterTable(files.indexOf("roster")) }),
    teacherYears: buildUnitYearTable(teacherYears, files.indexOf("teachers"), (rows) => ({
      board_certified: toFlagColumn(rows.map((row) => row.boardCertified)),
      district_experience: toNumericColumn(rows.map((row) => row.districtExperience)),
      experience: toNumericColumn(rows.map((row) => row.experience)),
      masters_degree: toFlagColumn(rows.map((row) => row.mastersDegree)),
      school_experience: toNumericColumn(rows.map((row) => row.schoolExperience)),
      tenured: toFlagColumn(rows.map(isTenured)),
    })),
    schoolYears: buildUnitYearTable(schoolYears, files.indexOf("schools"), (rows) => {
      const codes = Int32Array.from(rows, (row) => row.principal);
      return { principal_id: { kind: "factor", codes, labels: createIds("H", new Set(codes).size) } };
    }),
  };
  const schoolEffects = simulation.schools.flatMap(({ effects }, school) =>
    appendCourseValues(effects).map((effect, i) => ({ school, subject: subjects[i], effect })),
  );
  const districtBySchool = simulation.schools.map(({ district }) => district);
  return {
    panel: settings.districts > 1 ? addDistricts(panel, districtBySchool) : panel,
    truth: { teachers: trueEffects, schools: schoolEffects },
  };
}

function addDistricts(panel: Panel, districtBySchool: readonly number[]): Panel {
  const { scores } = panel;
  const labels = createIds("D", new Set(districtBySchool).size);
  const codes = scores.school.map((school) => districtBySchool[school]);
  const attributes = new Map<string, Column>([
    ["district_id", { kind: "factor", codes, labels }],
    ...scores.attributes,
  ]);
  return {
    ...panel,
    districtNames: labels.map((id) => `Simulated district ${id.slice(1)}`),
    scores: { ...scores, attributes },
  };
}

/** Padded to one width, so that they sort in the order of their codes. */
function createIds(prefix: string, count: number): string[] {
  const width = String(count).length;
  return Array.from({ length: count }, (_, code) => prefix + String(code + 1).padStart(width, "0"));
}

function toNumericColumn(values: readonly number[]): Numeric {
  return { kind: "numeric", values: Float64Array.from(values) };
}

function toFlagColumn(values: readonly boolean[]): Factor {
  return { kind: "factor", codes: Int32Array.from(values, Number), labels: ["no", "yes"] };
}

function buildUnitYearTable<Row extends UnitYear>(
  unordered: readonly Row[],
  file: number,
  buildAttributes: (rows: readonly Row[]) => Record<string, Column>,
): UnitYearTable {
  const rows = unordered.toSorted((a, b) => a.unit - b.unit || a.year - b.year);
  return {
    ...createSourcedRows(rows.length, file),
    unit: Int32Array.from(rows, (row) => row.unit),
    year: Int16Array.from(rows, (row) => row.year),
    attributes: new Map(Object.entries(buildAttributes(rows))),
  };
}
