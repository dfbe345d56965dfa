import type { Random } from "../statistics/index.ts";
import type { SimulationSettings } from "./settings.ts";

const YEARS_TO_TENURE = 4;
const MAX_EXPERIENCE = 30;

export interface Teacher {
  readonly code: number;
  readonly persistent: readonly number[];
  transient: readonly number[];
  experience: number;
  districtExperience: number;
  schoolExperience: number;
  readonly mastersDegree: boolean;
  readonly boardCertified: boolean;
}

/** One teaching position. `teacher` changes with turnover and transfers. */
export interface Post {
  readonly school: number;
  readonly grade: number;
  teacher: Teacher;
}

export function isTenured(teacher: Teacher): boolean {
  return teacher.districtExperience >= YEARS_TO_TENURE;
}

/** The district's teachers, as they are hired, move and leave. */
export class Staff {
  readonly posts: Post[] = [];
  hired = 0;
  private readonly settings: SimulationSettings;
  private readonly random: Random;

  constructor(postsPerGrade: readonly number[], settings: SimulationSettings, random: Random) {
    this.settings = settings;
    this.random = random;
    postsPerGrade.forEach((count, school) => {
      for (let grade = settings.firstGrade; grade < settings.firstGrade + settings.grades; grade++)
        for (let postIndex = 0; postIndex < count; postIndex++)
          this.posts.push({ school, grade, teacher: this.hireExperienced() });
    });
  }

  computeEffect(teacher: Teacher, subject: number): number {
    const inexperience = this.settings.noviceGap / 2 ** teacher.experience;
    return teacher.persistent[subject] + teacher.transient[subject] - inexperience;
  }

  advanceYear(): void {
    const { carry, transientVariance, turnover } = this.settings;
    for (const post of this.posts) {
      const { teacher } = post;
      const change = this.drawSubjectEffects(transientVariance * (1 - carry ** 2));
      teacher.transient = teacher.transient.map((effect, subject) => carry * effect + change[subject]);
      teacher.experience++;
      teacher.districtExperience++;
      teacher.schoolExperience++;
      if (this.random.drawBoolean(turnover))
        post.teacher = this.hire(this.random.drawBoolean(0.6) ? 0 : this.random.drawInteger(15), 0, 0);
    }
    this.transfer();
  }

  private transfer(): void {
    const opened = this.posts.filter(() => this.random.drawBoolean(this.settings.transfers));
    const movers = opened.map(({ school, teacher }) => ({ school, teacher }));
    this.random.shuffle(movers);
    opened.forEach((post, i) => {
      post.teacher = movers[i].teacher;
      if (movers[i].school !== post.school) post.teacher.schoolExperience = 0;
    });
  }

  private hireExperienced(): Teacher {
    const experience = Math.floor(MAX_EXPERIENCE * this.random.drawUniform() ** 2);
    const inDistrict = Math.round(experience * Math.sqrt(this.random.drawUniform()));
    return this.hire(experience, inDistrict, Math.round(inDistrict * Math.sqrt(this.random.drawUniform())));
  }

  private hire(experience: number, districtExperience: number, schoolExperience: number): Teacher {
    return {
      code: this.hired++,
      persistent: this.drawSubjectEffects(this.settings.persistentVariance),
      transient: this.drawSubjectEffects(this.settings.transientVariance),
      experience,
      districtExperience,
      schoolExperience,
      mastersDegree: this.random.drawBoolean(0.3),
      boardCertified: this.random.drawBoolean(0.1),
    };
  }

  private drawSubjectEffects(mathVariance: number): number[] {
    const { readingScale, subjectCorrelation } = this.settings;
    const spread = Math.sqrt(mathVariance);
    const math = this.random.drawNormal(spread);
    const independent = this.random.drawNormal(spread * Math.sqrt(1 - subjectCorrelation ** 2));
    return [math, readingScale * (subjectCorrelation * math + independent)];
  }
}
