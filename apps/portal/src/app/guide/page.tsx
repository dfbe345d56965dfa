import { LEVEL_ORDER, LEVELS } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { requireViewer } from "../../api/viewer.ts";
import { Facts } from "../../components/content.tsx";
import { Card, Page } from "../../components/layout.tsx";
import { LevelLabel } from "../../reports/level.tsx";

const TERMS = Object.entries({
  Growth:
    "Each student's score is predicted from their earlier scores and, in most methods, their background. Growth is how far the students landed above or below those predictions. Zero is what similar students did elsewhere.",
  "Standard deviation":
    "A ruler that works for every test. Growth of +0.10 moves a student from the middle of their grade, the 50th percentile, to about the 54th.",
  "Likely range":
    "A class is a small sample, so every figure is uncertain. The true figure lies inside its range about 19 times in 20.",
  "Pulled toward the average":
    "A few students can give an extreme result by luck. The less evidence there is, the closer to zero the estimate is set. Statisticians call this shrinkage.",
  "Test error":
    "No test measures a student exactly. Unless predictions allow for that, they ask too much of students who start low and too little of those who start high. Each result's page shows what was allowed for.",
  "Latest year":
    "The most recent year's students alone. Where there are several grades, it is the average of their results, by number of students.",
  "Multi-year result":
    "A weighted average of this year and the earlier ones. It is steadier than any single year, so it is the one to rely on.",
  Reliability: "How much of a figure reflects a real difference and not noise, from 0% to 100%.",
  Percentile:
    "Where a result stands among those compared, from 1, the lowest, to 100, the highest. The middle is crowded, so ranges there are wide.",
  Achievement:
    "How high the students scored, among all who took the same tests. A school with low scores can have high growth, and the reverse.",
  "Students and scores":
    "A single year counts students. A result over several years counts scores, since a student adds one in each year.",
}).map(([label, value]) => ({ label, value }));

export default async function GuidePage(): Promise<ReactNode> {
  await requireViewer();
  return (
    <Page
      title="How to read these reports"
      description="They measure how much students grew, not how high they scored."
    >
      <Card title="The words we use">
        <Facts items={TERMS} />
      </Card>
      <div className="columns">
        <Card
          title="The five levels"
          description="A level says how strong the evidence is: the likely range of a result well above or well below leaves out zero. A result that follows another rule says so. There are no quotas: nobody has to be at the bottom."
        >
          {LEVEL_ORDER.toReversed().map((level) => (
            <div key={level}>
              <h3>
                <LevelLabel level={level} />
              </h3>
              <p className="muted">{LEVELS[level].meaning}</p>
            </div>
          ))}
        </Card>
        <Card title="What the figures cannot tell you">
          <p>They cover only what the tests measure, in tested grades and subjects.</p>
          <p>
            They do not say why students grew as they did, and they cannot allow for anything that is not in
            the data.
          </p>
          <p>They are one piece of evidence. No decision about a person should rest on them alone.</p>
          <p>
            They are only as right as the rosters and scores. Each estimate lists its students, and you can
            ask for a correction there.
          </p>
        </Card>
      </div>
    </Page>
  );
}
