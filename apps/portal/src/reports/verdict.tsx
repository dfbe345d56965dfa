import type { Estimate } from "@chalkline/reports/types";
import {
  buildDetailItems,
  buildGrowthItem,
  buildProbabilityItem,
  describeEffectSize,
  describeLevel,
  describeLevelRule,
  describeOmittedSubjects,
} from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { Notice, Stats } from "../components/content.tsx";
import type { Report } from "./fragments.ts";
import { LevelScale } from "./level.tsx";

interface VerdictProps {
  readonly estimate: Estimate & {
    readonly connectedSet?: number | null;
    readonly omittedSubjects?: string | null;
  };
  readonly report: Pick<Report, "levelRule">;
  readonly brief?: boolean;
}

/** One estimate in plain words, then in numbers. */
export function Verdict({ estimate, report: { levelRule }, brief }: VerdictProps): ReactNode {
  const { level, withheld, connectedSet, omittedSubjects } = estimate;
  if (estimate.estimate === null) return <Notice title="There is no result">{withheld}</Notice>;
  const ruleNote = level && levelRule && describeLevelRule({ ...estimate, level }, levelRule);
  return (
    <>
      <div className="stack tight">
        {level && <p className="lead">{describeLevel({ ...estimate, level })}</p>}
        <p className="muted">{describeEffectSize(estimate)}</p>
      </div>
      {level && <LevelScale level={level} />}
      <Stats
        items={[
          buildGrowthItem(estimate),
          buildProbabilityItem(estimate),
          ...(brief ? [] : buildDetailItems(estimate)),
        ]}
      />
      {ruleNote && <p className="muted small">{ruleNote}</p>}
      {omittedSubjects && (
        <Notice tone="caution">
          {describeOmittedSubjects(omittedSubjects)}, which had scores but no result in at least one year
          counted here.
        </Notice>
      )}
      {connectedSet != null && (
        <Notice tone="caution">
          Compare this only with others in set {connectedSet}: no student links that set to the rest.
        </Notice>
      )}
    </>
  );
}
