import { COUNTED_COLUMNS } from "../../../../estimate/student-data.ts";
import { createStudentCsvRoute } from "../../../../estimate/student-files.ts";

export const GET = createStudentCsvRoute("counted", COUNTED_COLUMNS);
