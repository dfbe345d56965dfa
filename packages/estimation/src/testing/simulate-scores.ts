import { Random } from "../statistics/index.ts";
import type { Link, Row, TeacherRow } from "./panels.ts";

export const FIRST_YEAR = 2015;
export const POINTS_PER_SD = 20;
const SUBJECTS = ["math", "reading"];
const GRADES = [3, 4, 5];

const DEFAULTS = {
  seed: 1,
  schools: 6,
  years: 4,
  teachersPerGrade: 2,
  classesPerTeacher: 1,
  classSize: 16,
  // Variances, each of which is the same in both subjects.
  teacher: 0.03,
  drift: 0,
  class: 0.01,
  school: 0,
  schoolCohort: 0,
  /** Correlation of the drifting part in successive years. */
  carry: 0.6,
  /** Correlation of a student's errors in the two subjects. */
  sharedError: 0.3,
  /** Standard deviation of a test's error, which the rows state as `csem`. */
  testError: 0,
  /** Standard deviation of schools' intake. */
  intake: 0.2,
  /** Slope on the prior score in the other subject. */
  otherSubject: 0.2,
  noviceGap: 0,
  turnover: 0,
  coTeaching: 0,
  absence: 0,
};

/**
 * Simulates scores by the equations that the models assume, so that their intervals must cover the truth.
 * Scores have a variance of about 1 before they are put on a scale. Some teachers change grade each year.
 */
export function simulateScores(overrides: Partial<typeof DEFAULTS> = {}) {
  const scenario = { ...DEFAULTS, ...overrides };
  const { teachersPerGrade, classesPerTeacher, sharedError, testError, carry, otherSubject } = scenario;
  const random = new Random(scenario.seed);
  const draw = (variance: number) => random.drawNormal(Math.sqrt(variance));
  const rows: Row[] = [];
  const teacherRows: TeacherRow[] = [];
  /** By unit; and with its transient part, by "unit year". `taught` is what classes really got, by "unit year". */
  const truth = {
    lasting: new Map<string, number>(),
    yearly: new Map<string, number>(),
    taught: new Map<string, number>(),
  };
  let [students, teachers] = [0, 0];
  const createTeacher = (experience: number) => {
    const hired = {
      id: `T${++teachers}`,
      lasting: draw(scenario.teacher),
      drift: draw(scenario.drift),
      experience,
    };
    truth.lasting.set(hired.id, hired.lasting);
    return hired;
  };

  for (let number = 1; number <= scenario.schools; number++) {
    const school = `S${number}`;
    const [effect, intake] = [draw(scenario.school), random.drawNormal(scenario.intake)];
    truth.lasting.set(school, effect);
    const staff = Array.from({ length: GRADES.length * teachersPerGrade }, () =>
      createTeacher(random.drawInteger(6)),
    );
    const createCohort = () => ({
      effect: effect + draw(scenario.schoolCohort),
      pupils: Array.from({ length: teachersPerGrade * classesPerTeacher * scenario.classSize }, () => {
        const ability = intake + random.drawNormal(0.8);
        const [frl, iep] = [0.4, 0.1].map((share) => (random.drawBoolean(share) ? "yes" : "no"));
        const traits = { frl, iep, ethnicity: ["a", "b", "c", ""][random.drawInteger(4)] };
        return {
          id: `P${++students}`,
          traits,
          scores: SUBJECTS.map(() => ability + random.drawNormal(0.55)),
        };
      }),
    });
    let cohorts = GRADES.map(createCohort);

    for (let year = FIRST_YEAR; year < FIRST_YEAR + scenario.years; year++) {
      for (const { id, lasting, drift, experience } of staff) {
        truth.yearly.set(`${id} ${year}`, lasting + drift - (experience === 0 ? scenario.noviceGap : 0));
        teacherRows.push({ teacher: id, year, traits: { experience } });
      }
      cohorts.forEach(({ effect, pupils: cohortStudents }, step) => {
        const team = staff.slice(step * teachersPerGrade, (step + 1) * teachersPerGrade);
        const shocks = Array.from({ length: teachersPerGrade * classesPerTeacher }, () =>
          draw(scenario.class),
        );
        team.forEach(({ id }, postIndex) =>
          truth.taught.set(`${id} ${year}`, truth.yearly.get(`${id} ${year}`)! + shocks[postIndex] + effect),
        );
        truth.taught.set(`${school} ${year} ${GRADES[step]}`, effect);
        random.shuffle(cohortStudents);
        cohortStudents.forEach((student, studentIndex) => {
          const classIndex = studentIndex % shocks.length;
          const [mainTeacher, next] = [classIndex, classIndex + 1].map(
            (postIndex) => team[postIndex % teachersPerGrade].id,
          );
          const links: Link[] = random.drawBoolean(scenario.coTeaching)
            ? [
                { teacher: mainTeacher, share: 0.7 },
                { teacher: next, share: 0.3 },
              ]
            : [{ teacher: mainTeacher, share: 1 }];
          let gain =
            effect +
            shocks[classIndex] +
            (student.traits.frl === "yes" ? -0.06 : 0.04) +
            draw(0.36 * sharedError);
          for (const { teacher, share } of links) gain += share * truth.yearly.get(`${teacher} ${year}`)!;
          student.scores = student.scores.map(
            (prior, i) =>
              (0.8 - otherSubject) * prior +
              otherSubject * student.scores[1 - i] +
              gain +
              draw(0.36 * (1 - sharedError)),
          );
          SUBJECTS.forEach((subject, i) => {
            const score =
              100 * GRADES[step] + POINTS_PER_SD * (student.scores[i] + random.drawNormal(testError));
            rows.push({
              student: student.id,
              year,
              grade: GRADES[step],
              subject,
              score: random.drawBoolean(scenario.absence) ? NaN : score,
              school,
              links,
              class: classesPerTeacher > 1 ? `C${classIndex}` : undefined,
              csem: testError > 0 ? POINTS_PER_SD * testError : undefined,
              traits: student.traits,
            });
          });
        });
      });
      cohorts = [createCohort(), ...cohorts.slice(0, -1)];
      staff.forEach((teacher, postIndex) => {
        teacher.drift = carry * teacher.drift + draw(scenario.drift * (1 - carry ** 2));
        teacher.experience++;
        if (random.drawBoolean(scenario.turnover)) staff[postIndex] = createTeacher(0);
      });
      staff.push(staff.shift()!);
    }
  }
  return { rows, teacherRows, truth };
}
