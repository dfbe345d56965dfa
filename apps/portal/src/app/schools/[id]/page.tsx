import { SchoolOverview } from "../../../school/overview.tsx";
import { createSchoolRoute } from "../../../school/school-page.tsx";

export default createSchoolRoute("", SchoolOverview);
