import type { Trace } from "../../registry/index.ts";
import { computeMean, Random } from "../../statistics/index.ts";
import {
  countTracks,
  simulateCohort,
  countStudentsPerTeacher,
  computeResidualSd,
  type Cohort,
} from "./cohort.ts";
import type { BiasLabSettings } from "./schema.ts";

/** The fewest years in which value-added can skip three and still precede the students it is tested on. */
export const YEARS = 4;

/** A cohort's scores reach two years back, and as many grades down. */
const LAGS = 2;

export interface TrackShocks {
  /** By grades below the teacher's, year (from `LAGS` before the first) and track. */
  readonly draws: readonly (readonly Float64Array[])[];
  /** Of one student's shocks in successive years. */
  readonly correlation: number;
}

/** Each teacher's means in one year. */
export interface TeacherYear {
  readonly gain: Float64Array;
  readonly laggedGain: Float64Array;
  readonly valueAdded: Float64Array;
}

/** Simulated teachers and students, who can be observed under any sorting and any track shocks. */
export class BiasSimulation {
  readonly settings: BiasLabSettings;
  readonly trueEffect: Float64Array;
  readonly track: Int32Array;
  readonly cohorts: readonly Cohort[];
  private readonly random: Random;

  constructor(settings: BiasLabSettings, trace: Trace) {
    this.settings = settings;
    this.random = new Random(settings.seed);
    this.trueEffect = this.draw(countTracks(settings) * settings.teachersPerTrack, settings.teacherSd);
    this.track = Int32Array.from(this.trueEffect, (_, j) => Math.floor(j / settings.teachersPerTrack));
    this.cohorts = Array.from({ length: YEARS }, (_, year) => {
      trace.progress({ phase: "sample", message: "Simulating students", fraction: year / YEARS });
      return simulateCohort(settings, this.random);
    });
  }

  drawTrackShocks(gradeCorrelation: number, serialCorrelation: number): TrackShocks {
    const drawSeries = (): Float64Array[] => {
      const years = [this.draw(countTracks(this.settings), this.settings.trackShockSd)];
      const innovationSd = this.settings.trackShockSd * computeResidualSd(serialCorrelation);
      while (years.length < YEARS + LAGS)
        years.push(
          years[years.length - 1].map(
            (last) => serialCorrelation * last + this.random.drawNormal(innovationSd),
          ),
        );
      return years;
    };
    const common = drawSeries();
    const [commonShare, ownShare] = [Math.sqrt(gradeCorrelation), Math.sqrt(1 - gradeCorrelation)];
    const draws = Array.from({ length: LAGS + 1 }, () =>
      drawSeries().map((gradeShocks, year) =>
        gradeShocks.map((shock, k) => commonShare * common[year][k] + ownShare * shock),
      ),
    );
    return { draws, correlation: gradeCorrelation * serialCorrelation };
  }

  /**
   * The lasting variance of teachers' mean gains. Sorting on trend inflates it, and an analyst cannot tell that part
   * from teaching, so it is what value-added is shrunk by.
   */
  computeTeacherVariance(sorting: number): number {
    return (this.settings.teacherSd + sorting * this.settings.trendSd) ** 2;
  }

  /** The population variance of teachers' mean gains. Estimating it would add error that the slopes' errors omit. */
  computeGainVariance(sorting: number, shocks: TrackShocks): number {
    const {
      teachersPerTrack,
      classesPerTeacher,
      teacherSd,
      classShockSd,
      trackShockSd,
      trendSd,
      studentShockSd,
    } = this.settings;
    const students = countStudentsPerTeacher(this.settings);
    const trackStudents = teachersPerTrack * students;
    // Last year's teachers and classes: the track's mean, and a draw without replacement from the rest.
    const trackVariance = (teacherSd ** 2 + classShockSd ** 2 / classesPerTeacher) / teachersPerTrack;
    const drawVariance =
      ((teacherSd ** 2 + classShockSd ** 2 - trackVariance) * (trackStudents - students)) /
      (trackStudents - 1);
    return (
      this.computeTeacherVariance(sorting) +
      classShockSd ** 2 / classesPerTeacher +
      2 * trackShockSd ** 2 * (1 - shocks.correlation) +
      trackVariance +
      (drawVariance + (trendSd * computeResidualSd(sorting)) ** 2 + 2 * studentShockSd ** 2) / students
    );
  }

  observe(sorting: number, shocks: TrackShocks): TeacherYear[] {
    const { trendSd, teacherSd } = this.settings;
    const ownShare = computeResidualSd(sorting);
    const shrinkage = this.computeTeacherVariance(sorting) / this.computeGainVariance(sorting, shocks);
    return this.cohorts.map((cohort, year) => {
      const [now, last, before] = shocks.draws.map((grade, lag) => grade[year + LAGS - lag]);
      const gain = new Float64Array(this.track.length);
      const laggedGain = new Float64Array(gain.length);
      for (let j = 0; j < gain.length; j++) {
        const k = this.track[j];
        const trend = trendSd * ((sorting * this.trueEffect[j]) / teacherSd + ownShare * cohort.ownTrend[j]);
        gain[j] = trend + this.trueEffect[j] + cohort.gain[j] + now[k] - last[k];
        laggedGain[j] = trend + cohort.laggedGain[j] + last[k] - before[k];
      }
      const centre = computeMean(gain);
      return { gain, laggedGain, valueAdded: gain.map((value) => shrinkage * (value - centre)) };
    });
  }

  /** Ability cancels out of every gain, so it is drawn only here, as each teacher's mean. */
  drawLaggedScores(year: number, shocks: TrackShocks): Float64Array {
    const { abilitySd, teacherSd, sortingOnLevel } = this.settings;
    const ownSd = computeResidualSd(sortingOnLevel) / Math.sqrt(countStudentsPerTeacher(this.settings));
    return this.cohorts[year].laggedScore.map((shock, j) => {
      const ability =
        abilitySd * ((sortingOnLevel * this.trueEffect[j]) / teacherSd + this.random.drawNormal(ownSd));
      return ability + shock + shocks.draws[1][year + LAGS - 1][this.track[j]];
    });
  }

  /**
   * Mean gains in a later year when students come at random from the whole population. Each then brings their own
   * trend and their own earlier teacher, class and track, so a teacher's mean of all these is one normal draw.
   */
  drawRandomizedGains(): Float64Array {
    const { trendSd, teacherSd, classShockSd, trackShockSd, studentShockSd, classesPerTeacher } =
      this.settings;
    const studentSd = Math.hypot(
      trendSd,
      teacherSd,
      classShockSd,
      trackShockSd,
      studentShockSd,
      studentShockSd,
    );
    const noiseSd = Math.hypot(
      studentSd / Math.sqrt(countStudentsPerTeacher(this.settings)),
      classShockSd / Math.sqrt(classesPerTeacher),
    );
    const trackShocks = this.draw(countTracks(this.settings), trackShockSd);
    return this.trueEffect.map(
      (effect, j) => effect + trackShocks[this.track[j]] + this.random.drawNormal(noiseSd),
    );
  }

  private draw(length: number, standardDeviation: number): Float64Array {
    return new Float64Array(length).map(() => this.random.drawNormal(standardDeviation));
  }
}
