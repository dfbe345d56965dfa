import { describeMissingResults } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { Empty } from "../components/content.tsx";
import type { School } from "./school-page.tsx";

interface MissingResultsProps {
  readonly school: School;
  /** What is missing, such as "results by cohort". */
  readonly results: string;
  /** Whether a model gives such results. */
  readonly isSource: (model: { name: string }) => boolean;
  readonly requirement: string;
}

/** Says whether results are not published at all, or are published and do not cover the school. */
export function MissingResults({ school, results, isSource, requirement }: MissingResultsProps): ReactNode {
  const isPublishedElsewhere = school.publishedModels.some(
    (name) => isSource({ name }) && !school.runs.some((run) => run.name === name),
  );
  const { title, text } = describeMissingResults(results, isPublishedElsewhere, requirement);
  return <Empty title={title}>{text}</Empty>;
}
