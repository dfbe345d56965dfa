// Times formulas through the library on simulated states of growing size. Arguments: the numbers of schools.
import { runStudy, simulateDistrict } from "@chalkline/estimation/internal";
import { printTable } from "./measure.ts";

const FORMULAS = [
  "score ~ test + prior + other_prior + class_prior + (1 | teacher_id) + (1 | class_id)",
  "score ~ test + prior + (1 + prior | school_id) + (1 | teacher_id)",
  "score ~ grade + (1 | student_id) + (1 | school_id)",
];

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [73, 730, 2190];
const rows = sizes.flatMap((schools) => {
  const { panel } = simulateDistrict({ schools, coTeaching: 0 });
  return FORMULAS.map((formula) => {
    let started = 0;
    const { result } = runStudy("mixed-model", { panel, runs: [] }, { formula }, ({ phase }) => {
      if (phase === "fit") started ||= performance.now();
    });
    const seconds = (performance.now() - started) / 1000;
    const { observations, iterations } = result;
    const perMillion = (1e6 * seconds) / observations;
    return [
      `\`${formula.replaceAll("|", "\\|")}\``,
      schools,
      observations,
      iterations,
      seconds.toFixed(2),
      perMillion.toFixed(2),
    ];
  });
});
printTable(["formula", "schools", "rows", "steps", "seconds", "per million rows"], rows);
