import { SchoolGroups } from "../../../../school/groups.tsx";
import { createSchoolRoute } from "../../../../school/school-page.tsx";

export default createSchoolRoute("/groups", SchoolGroups);
