import "reflect-metadata";
// First, because an enum keeps the description of its first registration.
import "../core/api/enums.ts";
import type { ServerModule } from "../core/api/module.ts";
import { auditModule } from "../modules/audit/index.ts";
import { comparisonModule } from "../modules/comparison/index.ts";
import { correctionsModule } from "../modules/corrections/index.ts";
import { datasetsModule } from "../modules/datasets/index.ts";
import { estimatesModule } from "../modules/estimates/index.ts";
import { evidenceModule } from "../modules/evidence/index.ts";
import { explanationsModule } from "../modules/explanations/index.ts";
import { exportsModule } from "../modules/exports/index.ts";
import { noticesModule } from "../modules/notices/index.ts";
import { publicationModule } from "../modules/publication/index.ts";
import { releasesModule } from "../modules/releases/index.ts";
import { replayModule } from "../modules/replay/index.ts";
import { reportsModule } from "../modules/reports/index.ts";
import { retentionModule } from "../modules/retention/index.ts";
import { rostersModule } from "../modules/rosters/index.ts";
import { runsModule } from "../modules/runs/index.ts";
import { studentResultsModule } from "../modules/student-results/index.ts";
import { usersModule } from "../modules/users/index.ts";

/** Every module that the server registers. */
export const MODULES: readonly ServerModule[] = [
  noticesModule,
  usersModule,
  datasetsModule,
  runsModule,
  estimatesModule,
  replayModule,
  publicationModule,
  releasesModule,
  comparisonModule,
  explanationsModule,
  studentResultsModule,
  correctionsModule,
  rostersModule,
  evidenceModule,
  exportsModule,
  reportsModule,
  retentionModule,
  auditModule,
];
