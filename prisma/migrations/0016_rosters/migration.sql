-- CreateEnum
CREATE TYPE "RosterStep" AS ENUM ('named', 'edited', 'submitted', 'resolved', 'approved', 'closed');

-- CreateTable
CREATE TABLE "RosterWindow" (
    "id" TEXT NOT NULL,
    "datasetId" TEXT NOT NULL,
    "year" INTEGER NOT NULL,
    "schools" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "RosterWindow_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "RosterEvent" (
    "windowId" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "step" "RosterStep" NOT NULL,
    "schoolId" TEXT,
    "teacherId" TEXT,
    "datasetId" TEXT NOT NULL,
    "file" TEXT,
    "author" TEXT NOT NULL,
    "time" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "RosterEvent_pkey" PRIMARY KEY ("windowId","position")
);

-- CreateIndex
CREATE INDEX "RosterEvent_windowId_schoolId_idx" ON "RosterEvent"("windowId", "schoolId");

-- CreateIndex
CREATE INDEX "RosterEvent_windowId_step_idx" ON "RosterEvent"("windowId", "step");

-- AddForeignKey
ALTER TABLE "RosterEvent" ADD CONSTRAINT "RosterEvent_windowId_fkey" FOREIGN KEY ("windowId") REFERENCES "RosterWindow"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON "RosterWindow"
  EXECUTE FUNCTION refuse_change('its rows are append-only');
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON "RosterEvent"
  EXECUTE FUNCTION refuse_change('its rows are append-only');
