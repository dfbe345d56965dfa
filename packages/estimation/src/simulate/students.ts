import type { Random } from "../statistics/index.ts";

const YES_NO = ["no", "yes"];

/** In alphabetical order, as a panel's labels are. */
export const TRAIT_LABELS = {
  ell: YES_NO,
  ethnicity: ["asian", "black", "hispanic", "other", "white"],
  frl: YES_NO,
  gender: ["F", "M"],
  iep: YES_NO,
  parent_education: ["college", "high school", "some college"],
} as const;

export type Trait = keyof typeof TRAIT_LABELS;

const ETHNICITY_CUMULATIVE_SHARES = [0.04, 0.3, 0.44, 0.48, 1];

export interface SimulatedStudent {
  readonly code: number;
  readonly traits: Readonly<Record<Trait, number>>;
  /** True achievement in each subject, which a test measures with error. */
  readonly achievement: number[];
  /** The student's own growth rate, independent of teachers, as a standard normal score. */
  readonly trend: number;
  school: number;
  grade: number;
}

export function createStudent(
  code: number,
  school: number,
  grade: number,
  wealth: number,
  random: Random,
): SimulatedStudent {
  const frl = Number(random.drawBoolean(1 / (1 + Math.exp(3 * wealth))));
  const iep = Number(random.drawBoolean(0.11));
  const ell = Number(random.drawBoolean(0.07));
  const ethnicityDraw = random.drawUniform();
  const homeSupport = random.drawNormal();
  const parentSchooling = wealth - 0.5 * frl + homeSupport;
  const ability =
    wealth + 0.2 - 0.25 * frl - 0.5 * iep - 0.3 * ell + 0.1 * parentSchooling + random.drawNormal(0.7);
  return {
    code,
    school,
    grade,
    achievement: [ability + random.drawNormal(0.3), ability + random.drawNormal(0.3)],
    trend: 0.5 * homeSupport + random.drawNormal(Math.sqrt(0.75)),
    traits: {
      ell,
      ethnicity: ETHNICITY_CUMULATIVE_SHARES.findIndex((share) => ethnicityDraw < share),
      frl,
      gender: random.drawInteger(2),
      iep,
      parent_education: parentSchooling > 0.3 ? 0 : parentSchooling < -0.6 ? 1 : 2,
    },
  };
}
