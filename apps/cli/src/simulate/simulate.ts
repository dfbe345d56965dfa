import { join } from "node:path";
import { simulateDistrict, type SimulationSettings } from "@chalkline/estimation/internal";
import { buildOutputTable, writePanelFiles, writeTable } from "@chalkline/intake/internal";

export async function writeSimulation(settings: SimulationSettings, outputDirectory: string): Promise<void> {
  const { panel, truth } = simulateDistrict(settings);
  const files = await writePanelFiles(panel, outputDirectory);
  const truthPath = join(outputDirectory, "simulated-truth.csv");
  const effects = buildOutputTable(truth.teachers, {
    teacher_id: ({ teacher }) => panel.ids.teachers[teacher],
    school_id: ({ school }) => panel.ids.schools[school],
    year: ({ year }) => year,
    grade: ({ grade }) => grade,
    subject: ({ subject }) => subject,
    effect: ({ effect }) => effect,
    persistent: ({ persistent }) => persistent,
  });
  await writeTable(effects, truthPath);
  for (const path of [...files.map((file) => file.path), truthPath]) console.log(path);
}
