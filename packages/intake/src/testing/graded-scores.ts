import { Random } from "@chalkline/estimation/internal";
import type { Row } from "./table-files.ts";

const random = new Random(13);

/** Simulated math and reading scores: 120 students in 3 schools and 6 classes, followed from grade 3 in 2022 to grade 5. */
export const GRADED_SCORES: Row[] = Array.from({ length: 120 }, (_, student) => {
  const ability = random.drawNormal(30);
  return [0, 1, 2].flatMap((step) =>
    ["math", "reading"].map((subject) => ({
      student_id: `${1000 + student}`,
      year: `${2022 + step}`,
      grade: `${3 + step}`,
      subject,
      score: `${Math.round(430 + 40 * step + ability + random.drawNormal(15))}`,
      school_id: `0${1 + (student % 3)}`,
      teacher_id: `0${step}${student % 6}`,
    })),
  );
}).flat();
