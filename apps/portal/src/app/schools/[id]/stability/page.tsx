import { SchoolStability } from "../../../../school/stability.tsx";
import { createSchoolRoute } from "../../../../school/school-page.tsx";

export default createSchoolRoute("/stability", SchoolStability);
