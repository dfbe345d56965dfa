import type { Panel } from "../panel/index.ts";
import { Random } from "../statistics/index.ts";

const SUBJECTS = ["math", "reading"];
const FIRST_YEAR = 2015;
const FIRST_GRADE = 3;
const GRADE_COUNT = 3;
const CLASSES_PER_GRADE = 3;
const CLASS_SIZE = 22;
const TEACHERS_PER_SCHOOL = GRADE_COUNT * CLASSES_PER_GRADE;
/** By subject, the standard deviation of both the lasting and the yearly part of a teacher's effect. */
const EFFECT_SDS = [0.14, 0.09];

const DEFAULTS = {
  seed: 1,
  schoolCount: 400,
  yearCount: 6,
  reliability: 0.89,
  /** The rise in teachers' mean effect for each standard deviation of a school's wealth. */
  effectPerWealth: 0,
  /** Forms each class from a third of last year's observed math scores, in place of random assignment. */
  tracksByObservedScore: false,
};

/**
 * Simulates schools whose intake follows their wealth, with noisy tests and no `csem`.
 * Teacher `t` works in school `floor(t / 9)`. True effects are on the scale of the scores.
 */
export function simulateUnequalState(overrides: Partial<typeof DEFAULTS> = {}) {
  const { seed, schoolCount, yearCount, reliability, effectPerWealth, tracksByObservedScore } = {
    ...DEFAULTS,
    ...overrides,
  };
  const random = new Random(seed);
  const errorSd = 0.95 * Math.sqrt(1 / reliability - 1);
  const wealth = Array.from({ length: schoolCount }, () => random.drawNormal(1));
  const effects = Array.from({ length: schoolCount * TEACHERS_PER_SCHOOL }, (_, teacher) =>
    EFFECT_SDS.map((sd) => {
      const lasting =
        effectPerWealth * wealth[Math.floor(teacher / TEACHERS_PER_SCHOOL)] + random.drawNormal(sd);
      return Array.from({ length: yearCount }, () => lasting + random.drawNormal(sd));
    }),
  );

  const capacity = schoolCount * TEACHERS_PER_SCHOOL * CLASS_SIZE * yearCount * SUBJECTS.length;
  const [student, school, teacher, frl] = [0, 1, 2, 3].map(() => new Int32Array(capacity));
  const [year, grade] = [new Int16Array(capacity), new Int8Array(capacity)];
  const [subject, score] = [new Uint8Array(capacity), new Float64Array(capacity)];
  let [row, studentCount] = [0, 0];
  for (let schoolCode = 0; schoolCode < schoolCount; schoolCode++)
    for (let entryYear = 1 - GRADE_COUNT; entryYear < yearCount; entryYear++) {
      const steps = [0, 1, 2].filter((step) => entryYear + step >= 0 && entryYear + step < yearCount);
      const cohort = Array.from({ length: CLASSES_PER_GRADE * CLASS_SIZE }, (_, i) => {
        const isPoor = random.drawBoolean(1 / (1 + Math.exp(wealth[schoolCode])));
        const ability = 0.35 * wealth[schoolCode] + (isPoor ? -0.15 : 0.15) + random.drawNormal(0.78);
        const achievement = SUBJECTS.map(() => ability + random.drawNormal(0.3));
        return { code: studentCount + i, row: row + 2 * steps.length * i, isPoor, achievement, lastScore: 0 };
      });
      studentCount += cohort.length;
      row += 2 * steps.length * cohort.length;
      for (const step of steps) {
        random.shuffle(cohort);
        if (tracksByObservedScore) cohort.sort((a, b) => a.lastScore - b.lastScore);
        cohort.forEach((item, index) => {
          const teacherCode =
            schoolCode * TEACHERS_PER_SCHOOL + step * CLASSES_PER_GRADE + Math.floor(index / CLASS_SIZE);
          for (let s = 0; s < SUBJECTS.length; s++, item.row++) {
            const effect = effects[teacherCode][s][entryYear + step];
            item.achievement[s] = 0.95 * item.achievement[s] + effect + random.drawNormal(0.22);
            score[item.row] = item.achievement[s] + random.drawNormal(errorSd);
            [student[item.row], school[item.row], teacher[item.row]] = [item.code, schoolCode, teacherCode];
            [year[item.row], grade[item.row]] = [FIRST_YEAR + entryYear + step, FIRST_GRADE + step];
            [subject[item.row], frl[item.row]] = [s, Number(item.isPoor)];
          }
          item.lastScore = score[item.row - SUBJECTS.length];
        });
      }
    }

  const createIds = (count: number) => Array.from({ length: count }, (_, i) => String(i).padStart(7, "0"));
  const panel: Panel = {
    files: ["simulated-scores.csv"],
    ids: {
      students: createIds(studentCount),
      teachers: createIds(effects.length),
      schools: createIds(schoolCount),
      classes: [],
      subjects: SUBJECTS,
      ratedUnits: [],
    },
    teacherNames: effects.map(() => null),
    schoolNames: wealth.map(() => null),
    scores: {
      length: capacity,
      file: new Uint16Array(capacity),
      line: Uint32Array.from(student.keys()),
      setAside: new Uint8Array(capacity),
      ...{ student, year, subject, grade, score, school, teacher },
      attributes: new Map([["frl", { kind: "factor", codes: frl, labels: ["no", "yes"] }]]),
    },
  };

  /** The true effect of a teacher in a year. */
  const getTeacherEffect = (code: number, subjectName: string, inYear: number) =>
    effects[code][SUBJECTS.indexOf(subjectName)][inYear - FIRST_YEAR];
  /** The mean true effect of the teachers of a school's grade in a year. */
  const getGradeEffect = (code: number, subjectName: string, inYear: number, inGrade: number) => {
    const first = code * TEACHERS_PER_SCHOOL + (inGrade - FIRST_GRADE) * CLASSES_PER_GRADE;
    const total = [0, 1, 2].reduce((sum, i) => sum + getTeacherEffect(first + i, subjectName, inYear), 0);
    return total / CLASSES_PER_GRADE;
  };
  const getSchool = (teacherCode: number) => Math.floor(teacherCode / TEACHERS_PER_SCHOOL);
  return { panel, wealth, errorSd, getSchool, getTeacherEffect, getGradeEffect };
}
