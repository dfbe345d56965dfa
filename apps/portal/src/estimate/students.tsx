import { formatPlural, formatSigned } from "@chalkline/reports/format";
import { formatPeriodName } from "@chalkline/reports/wording";
import { Suspense, type ReactNode } from "react";
import { tryOperation } from "../api/client.ts";
import { hasPermission } from "../api/viewer.ts";
import { Empty, Loading, Notice } from "../components/content.tsx";
import { ButtonLink, Card } from "../components/layout.tsx";
import { PagedTable } from "../components/paged-table.tsx";
import { buildCorrectionColumn } from "../corrections/row-link.tsx";
import type { Estimate } from "../reports/fragments.ts";
import { getEstimateHref } from "../reports/links.ts";
import type { Query } from "../text/url.ts";
import { COUNTED_COLUMNS, LEFT_OUT_COLUMNS, omitEmptySource, STUDENTS } from "./student-data.ts";

interface StudentsProps {
  readonly estimate: Estimate;
  readonly query: Query;
  readonly pageSize?: number;
  /** False on the correction tab itself. */
  readonly hasCorrectionButton?: boolean;
}

async function StudentTables({
  estimate,
  query,
  pageSize = 50,
  hasCorrectionButton = true,
}: StudentsProps): Promise<ReactNode> {
  const { data, problem } = await tryOperation(STUDENTS, {
    id: estimate.id,
    first: pageSize,
    counted: query.counted,
    leftOut: query.leftOut,
  });
  const explanation = data?.estimate?.explanation;
  if (!explanation)
    return (
      <Notice tone="caution" title="The students cannot be shown">
        {problem}
      </Notice>
    );
  const { counted, leftOut, otherStudents, otherLeftOut } = explanation;
  const base = getEstimateHref(estimate);
  const correctionColumns = (await hasPermission("correction:request"))
    ? [buildCorrectionColumn(base, query)]
    : [];
  return (
    <>
      <Card
        title="Students counted"
        description={`${formatPeriodName(estimate)}: ${formatPlural(counted.totalCount, "test score")}, each compared with what similar students scored.`}
        actions={
          hasCorrectionButton &&
          correctionColumns.length > 0 && (
            <ButtonLink href={`${base}/correction`}>Ask for a correction</ButtonLink>
          )
        }
      >
        <PagedTable
          title="Counted students"
          page={counted}
          query={query}
          cursorName="counted"
          columns={[...omitEmptySource(COUNTED_COLUMNS, counted.nodes), ...correctionColumns]}
          downloadHref={`${base}/counted.csv`}
          empty={<Empty title="No counted student is listed here" />}
        />
        {otherStudents && (
          <Notice>
            Another {formatPlural(otherStudents.students, "score")} add{" "}
            {formatSigned(otherStudents.contribution, 4)} together. They are shown only as a sum, because it
            includes students of other schools.
          </Notice>
        )}
      </Card>
      <Card
        title="Students left out"
        description="Growth cannot be measured for everyone. These students neither raise nor lower the result."
      >
        <PagedTable
          title="Left-out students"
          page={leftOut}
          query={query}
          cursorName="leftOut"
          columns={[...omitEmptySource(LEFT_OUT_COLUMNS, leftOut.nodes), ...correctionColumns]}
          downloadHref={`${base}/left-out.csv`}
          empty={
            <Empty title={otherLeftOut > 0 ? "None of your students was left out" : "Nobody was left out"} />
          }
        />
        {otherLeftOut > 0 && (
          <Notice>
            Left out and not listed, since they may belong to other schools:{" "}
            {formatPlural(otherLeftOut, "student")}.
          </Notice>
        )}
      </Card>
    </>
  );
}

/** The students behind an estimate. A run's first explanation can take seconds, so the page does not wait. */
export function Students(props: StudentsProps): ReactNode {
  return (
    <Suspense fallback={<Loading>Finding this estimate's students…</Loading>}>
      <StudentTables {...props} />
    </Suspense>
  );
}
