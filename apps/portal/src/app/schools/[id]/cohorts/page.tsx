import { SchoolCohorts } from "../../../../school/cohorts.tsx";
import { createSchoolRoute } from "../../../../school/school-page.tsx";

export default createSchoolRoute("/cohorts", SchoolCohorts);
