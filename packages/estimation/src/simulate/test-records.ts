import {
  MISSING,
  NO_GRADE,
  type Column,
  type RosterTable,
  type ScoreTable,
  type SourcedRows,
} from "../panel/index.ts";
import { TRAIT_LABELS, type Trait } from "./students.ts";
import { listCourses, listTestedSubjects } from "./courses.ts";
import { SIMULATED_SUBJECTS, type SimulationSettings } from "./settings.ts";
import type { StudentYear } from "./district-simulation.ts";

/** Scale-score points in one unit of achievement. */
const POINTS_PER_UNIT = 30;

const TRAITS = Object.keys(TRAIT_LABELS) as Trait[];

/** Lines are those of a file that lists the rows in order under one header. */
export function createSourcedRows(length: number, file: number): SourcedRows {
  return {
    length,
    file: new Uint16Array(length).fill(file),
    line: new Uint32Array(length).map((_, row) => row + 2),
    setAside: new Uint8Array(length),
  };
}

/** Stores student-years in a slot for each student and grade, which is a panel's canonical order. */
export class TestRecords {
  /** In alphabetical order, as a panel's are. */
  readonly subjects: readonly string[];
  /** For each of a student-year's scores, its index in `subjects`. */
  private readonly subjectCodes: readonly number[];
  private readonly settings: SimulationSettings;
  private readonly year: Int16Array;
  private readonly school: Int32Array;
  private readonly section: Int32Array;
  private readonly teacher: Int32Array;
  private readonly secondTeacher: Int32Array;
  private readonly share: Float64Array;
  private readonly scores: Float64Array;
  private readonly traits: Uint8Array[];

  constructor(students: number, settings: SimulationSettings) {
    const slots = students * settings.grades;
    this.settings = settings;
    this.subjects = listTestedSubjects(settings).sort();
    this.subjectCodes = listTestedSubjects(settings).map((subject) => this.subjects.indexOf(subject));
    this.year = new Int16Array(slots);
    this.school = new Int32Array(slots);
    this.section = new Int32Array(slots);
    this.teacher = new Int32Array(slots);
    this.secondTeacher = new Int32Array(slots).fill(MISSING);
    this.share = new Float64Array(slots);
    this.scores = new Float64Array(slots * this.subjects.length);
    this.traits = TRAITS.map(() => new Uint8Array(students));
  }

  add(year: number, { student, section, links, scores }: StudentYear): void {
    const slot = student.code * this.settings.grades + student.grade - this.settings.firstGrade;
    const [first, second] = links.toSorted((a, b) => a.teacher.code - b.teacher.code);
    this.year[slot] = year;
    this.school[slot] = student.school;
    this.section[slot] = section;
    this.teacher[slot] = first.teacher.code;
    this.share[slot] = first.share;
    if (links.length > 1) this.secondTeacher[slot] = second.teacher.code;
    for (let subject = 0; subject < scores.length; subject++)
      this.scores[slot * this.subjects.length + this.subjectCodes[subject]] = Math.round(
        300 + 40 * student.grade + POINTS_PER_UNIT * scores[subject],
      );
    TRAITS.forEach((trait, i) => (this.traits[i][student.code] = student.traits[trait]));
  }

  buildScoreTable(file: number, withTeachers: boolean): ScoreTable {
    const { grades, firstGrade } = this.settings;
    const tests = this.listTestIndexes();
    const slots = tests.map((test) => Math.floor(test / this.subjects.length));
    const isUngraded = this.subjects.map((name) =>
      listCourses(this.settings).some(({ subject, hasGrade }) => subject === name && !hasGrade),
    );
    const keys = this.buildKeyColumns(tests);
    return {
      ...createSourcedRows(tests.length, file),
      ...keys,
      grade: new Int8Array(tests.length).map((_, row) =>
        isUngraded[keys.subject[row]] ? NO_GRADE : firstGrade + (slots[row] % grades),
      ),
      score: new Float64Array(tests.length).map((_, row) => this.scores[tests[row]]),
      school: slots.map((slot) => this.school[slot]),
      ...(withTeachers && {
        teacher: slots.map((slot) => this.teacher[slot]),
        ...this.buildClassColumn(tests),
      }),
      attributes: new Map<string, Column>(
        TRAITS.map((trait, i) => [
          trait,
          {
            kind: "factor",
            codes: keys.student.map((student) => this.traits[i][student]),
            labels: TRAIT_LABELS[trait],
          },
        ]),
      ),
    };
  }

  buildRosterTable(file: number): RosterTable {
    const tests: number[] = [];
    const teacher: number[] = [];
    const share: number[] = [];
    for (const test of this.listTestIndexes()) {
      const slot = Math.floor(test / this.subjects.length);
      tests.push(test);
      teacher.push(this.teacher[slot]);
      share.push(this.share[slot]);
      if (this.secondTeacher[slot] === MISSING) continue;
      tests.push(test);
      teacher.push(this.secondTeacher[slot]);
      share.push(1 - this.share[slot]);
    }
    const linked = Int32Array.from(tests);
    return {
      ...createSourcedRows(tests.length, file),
      ...this.buildKeyColumns(linked),
      ...this.buildClassColumn(linked),
      teacher: Int32Array.from(teacher),
      share: Float64Array.from(share),
    };
  }

  /** Indexes into `scores` of the tests that were set. The first and last cohorts leave slots empty. */
  private listTestIndexes(): Int32Array {
    const { grades } = this.settings;
    const coreCodes = this.subjectCodes.slice(0, SIMULATED_SUBJECTS.length);
    return new Int32Array(this.scores.length)
      .map((_, test) => test)
      .filter((test) => {
        const slot = Math.floor(test / this.subjects.length);
        const isSet = slot % grades === grades - 1 || coreCodes.includes(test % this.subjects.length);
        return isSet && this.year[slot] > 0;
      });
  }

  private buildKeyColumns(tests: Int32Array): Pick<ScoreTable, "student" | "year" | "subject"> {
    return {
      student: tests.map((test) => Math.floor(test / this.subjects.length / this.settings.grades)),
      year: new Int16Array(tests.length).map(
        (_, row) => this.year[Math.floor(tests[row] / this.subjects.length)],
      ),
      subject: new Uint8Array(tests.length).map((_, row) => tests[row] % this.subjects.length),
    };
  }

  private buildClassColumn(tests: Int32Array): { class?: Int32Array } {
    if (this.settings.classesPerTeacher === 1) return {};
    return { class: tests.map((test) => this.section[Math.floor(test / this.subjects.length)]) };
  }
}
