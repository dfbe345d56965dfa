export * from "./district.ts";
export { SIMULATED_SUBJECTS, simulationSettings, type SimulationSettings } from "./settings.ts";
export { SIMULATED_COURSES } from "./courses.ts";
