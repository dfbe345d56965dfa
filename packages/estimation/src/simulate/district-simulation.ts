import { Random } from "../statistics/index.ts";
import { computeCourseValues, isHighestGrade } from "./courses.ts";
import { createStudent, type SimulatedStudent } from "./students.ts";
import { SIMULATED_SUBJECTS, type SimulationSettings } from "./settings.ts";
import { Staff, type Post, type Teacher } from "./staff.ts";

/** Share of last year's achievement that a student keeps. */
const RETENTION = 0.95;
const TREND_SPREAD = 0.15;
const YEARLY_GROWTH_SPREAD = 0.13;
const COURSE_SEED_MASK = 0x5555_5555;
const MAIN_TEACHER_SHARES = [0.5, 0.6, 0.75];

export interface SimulatedSchool {
  readonly district: number;
  readonly wealth: number;
  readonly postsPerGrade: number;
  readonly effects: readonly number[];
  principal: number;
}

/** One student's teachers and scores in one year. */
export interface StudentYear {
  readonly student: SimulatedStudent;
  readonly section: number;
  readonly links: readonly { readonly teacher: Teacher; readonly share: number }[];
  /** By `listTestedSubjects`, in standard deviations; NaN for a missed test. */
  readonly scores: readonly number[];
}

/** By district and subject. A separate generator keeps every other draw the same for any `districts`. */
function drawDistrictEffects({ seed, schools, districts, districtVariance }: SimulationSettings): number[][] {
  const random = new Random(~seed);
  return Array.from({ length: Math.min(districts, schools) }, () =>
    SIMULATED_SUBJECTS.map(() => (districts > 1 ? random.drawNormal(Math.sqrt(districtVariance)) : 0)),
  );
}

/** The state of a simulated district, advanced one school year at a time. */
export class DistrictSimulation {
  readonly schools: readonly SimulatedSchool[];
  readonly staff: Staff;
  enrolled = 0;
  private students: SimulatedStudent[] = [];
  private principals = 0;
  private readonly settings: SimulationSettings;
  private readonly random: Random;
  /** Keeps every other draw the same for any `courses`. */
  private readonly courseRandom: Random;

  constructor(settings: SimulationSettings) {
    this.settings = settings;
    this.random = new Random(settings.seed);
    this.courseRandom = new Random(settings.seed ^ COURSE_SEED_MASK);
    const districtEffects = drawDistrictEffects(settings);
    this.schools = Array.from({ length: settings.schools }, (_, school) => {
      const district = Math.floor((school * districtEffects.length) / settings.schools);
      return {
        district,
        wealth: this.random.drawNormal(0.35),
        postsPerGrade: 2 + this.random.drawInteger(4),
        effects: districtEffects[district].map(
          (shared) => shared + this.random.drawNormal(Math.sqrt(settings.schoolVariance)),
        ),
        principal: this.principals++,
      };
    });
    this.staff = new Staff(
      this.schools.map((school) => school.postsPerGrade),
      settings,
      this.random,
    );
    for (let above = settings.grades - 1; above >= 0; above--) this.enrol(settings.firstGrade + above);
  }

  teachYear(onStudentYear: (studentYear: StudentYear) => void): void {
    const { firstGrade, grades } = this.settings;
    const groups = Array.from({ length: this.schools.length * grades }, () => ({
      students: [] as SimulatedStudent[],
      posts: [] as Post[],
    }));
    for (const student of this.students)
      groups[student.school * grades + student.grade - firstGrade].students.push(student);
    for (const post of this.staff.posts)
      groups[post.school * grades + post.grade - firstGrade].posts.push(post);
    for (const { students, posts } of groups) this.teachGrade(students, posts, onStudentYear);
  }

  advanceYear(): void {
    const { firstGrade, grades, mobility, principalTurnover } = this.settings;
    this.staff.advanceYear();
    for (const school of this.schools)
      if (this.random.drawBoolean(principalTurnover)) school.principal = this.principals++;
    this.students = this.students.filter((student) => ++student.grade < firstGrade + grades);
    const count = this.schools.length;
    for (const student of this.students)
      if (this.random.drawBoolean(mobility))
        student.school = (student.school + 5 * count - 5 + this.random.drawInteger(11)) % count;
    this.enrol(firstGrade);
  }

  private enrol(grade: number): void {
    const { classSize, classesPerTeacher } = this.settings;
    this.schools.forEach(({ postsPerGrade, wealth }, school) => {
      for (let index = 0; index < postsPerGrade * classesPerTeacher * classSize; index++)
        this.students.push(createStudent(this.enrolled++, school, grade, wealth, this.random));
    });
  }

  private teachGrade(
    students: readonly SimulatedStudent[],
    posts: readonly Post[],
    onStudentYear: (studentYear: StudentYear) => void,
  ): void {
    const { classesPerTeacher, classVariance, absence, testError } = this.settings;
    const shocks = Array.from({ length: posts.length * classesPerTeacher }, () =>
      SIMULATED_SUBJECTS.map(() => this.random.drawNormal(Math.sqrt(classVariance))),
    );
    const weakestFirst = posts.toSorted((a, b) => a.teacher.persistent[0] - b.teacher.persistent[0]);
    this.sortForAssignment(students).forEach((student, rank) => {
      const classIndex = Math.floor((rank * shocks.length) / students.length);
      const links = this.drawTeacherLinks(weakestFirst, Math.floor(classIndex / classesPerTeacher));
      const scores = SIMULATED_SUBJECTS.map((_, subject) => {
        let gain = this.schools[student.school].effects[subject] + shocks[classIndex][subject];
        for (const { teacher, share } of links) gain += share * this.staff.computeEffect(teacher, subject);
        gain += TREND_SPREAD * student.trend + this.random.drawNormal(YEARLY_GROWTH_SPREAD);
        student.achievement[subject] = RETENTION * student.achievement[subject] + gain;
        return this.random.drawBoolean(absence)
          ? NaN
          : student.achievement[subject] + this.random.drawNormal(testError);
      });
      scores.push(...this.drawCourseScores(student));
      onStudentYear({ student, section: classIndex % classesPerTeacher, links, scores });
    });
  }

  private drawCourseScores({ grade, achievement }: SimulatedStudent): number[] {
    const { settings, courseRandom } = this;
    if (!isHighestGrade(grade, settings)) return [];
    return computeCourseValues(achievement, settings).map((value) =>
      courseRandom.drawBoolean(settings.absence) ? NaN : value + courseRandom.drawNormal(settings.testError),
    );
  }

  /** The order of assignment to classes: random, with correlation `sorting` to the students' trends. */
  private sortForAssignment(students: readonly SimulatedStudent[]): SimulatedStudent[] {
    const { sorting } = this.settings;
    return students
      .map((student) => ({
        pupil: student,
        rank: sorting * student.trend + this.random.drawNormal(Math.sqrt(1 - sorting ** 2)),
      }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ pupil: student }) => student);
  }

  private drawTeacherLinks(posts: readonly Post[], index: number): StudentYear["links"] {
    const { teacher } = posts[index];
    if (!this.random.drawBoolean(this.settings.coTeaching)) return [{ teacher, share: 1 }];
    const share = MAIN_TEACHER_SHARES[this.random.drawInteger(MAIN_TEACHER_SHARES.length)];
    return [
      { teacher, share },
      { teacher: posts[(index + 1) % posts.length].teacher, share: 1 - share },
    ];
  }
}
