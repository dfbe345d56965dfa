import type { Role } from "../api/viewer.ts";

interface RoleView {
  readonly description: string;
  /** The server's scope for the role, which selects the user form's assignment fields. */
  readonly scope: "all" | "district" | "schools" | "teacher";
  readonly seesTeacherPseudonyms: boolean;
}

/** How pages present each role. It guards no data: the server's `ROLE_POLICIES` does that. */
export const ROLE_VIEWS: Record<Role, RoleView> = {
  DISTRICT: {
    description:
      "Sees the published results of their own district, with its schools, teachers and students. Manages its principals and teachers.",
    scope: "district",
    seesTeacherPseudonyms: false,
  },
  PRINCIPAL: {
    description:
      "Sees the published results of their own schools, with those schools' teachers and students.",
    scope: "schools",
    seesTeacherPseudonyms: false,
  },
  TEACHER: {
    description: "Sees their own published results and students, and who has viewed them.",
    scope: "teacher",
    seesTeacherPseudonyms: false,
  },
  RESEARCHER: {
    description: "Starts runs and studies, and sees every run, with teachers and students under pseudonyms.",
    scope: "all",
    seesTeacherPseudonyms: true,
  },
  REVIEWER: {
    description:
      "Sees every run and the log, with teachers by name and students under pseudonyms. Signs off runs.",
    scope: "all",
    seesTeacherPseudonyms: false,
  },
  ADMIN: {
    description: "Sees everything. Imports, runs, publishes, decides corrections and manages users.",
    scope: "all",
    seesTeacherPseudonyms: false,
  },
};
