import { graphql, type ResultOf } from "../api/graphql.ts";

export const ESTIMATE = graphql(`
  fragment EstimateFigures on Estimate {
    id
    runId: reportId
    unitKind
    unitId
    unitName
    span
    year
    grade
    lastYear
    students
    withheld
    connectedSet
    omittedSubjects
    raw
    rawSe
    estimate
    se
    lower
    upper
    reliability
    percentile
    percentileLower
    percentileUpper
    level
    probabilityAboveAverage
    scalePoints
    percentilePoints
    medianSgp
    medianSgpLower
    medianSgpUpper
    meanSgp
    meanSgpLower
    meanSgpUpper
    meanAchievement
  }
`);

export type Estimate = ResultOf<typeof ESTIMATE>;
export type Level = NonNullable<Estimate["level"]>;

/** A published run, as a principal or teacher meets it. */
export const REPORT = graphql(`
  fragment Report on Run {
    id
    name
    title
    subject
    variant
    unitKind
    simulated
    finishedAt
    publication {
      state
    }
    levelRule {
      levelBasis
      levelCut
      outerLevelCut
    }
    periods {
      span
      year
    }
    summary {
      labels
      notes
    }
  }
`);

export type Report = ResultOf<typeof REPORT>;
export type Period = Report["periods"][number];
