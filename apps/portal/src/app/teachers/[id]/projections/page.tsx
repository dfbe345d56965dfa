import { createProjectionsRoute } from "../../../../projections/projections-page.tsx";

export default createProjectionsRoute("TEACHER");
