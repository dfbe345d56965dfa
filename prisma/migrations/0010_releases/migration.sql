-- CreateEnum
CREATE TYPE "ReleaseChange" AS ENUM ('signedOff', 'published', 'rescheduled', 'withdrawn');

-- DropIndex
DROP INDEX "Run_jobId_key";

-- AlterTable
ALTER TABLE "PublicationEvent" ADD COLUMN     "amendedUnits" TEXT,
ADD COLUMN     "amendsRunId" TEXT,
ADD COLUMN     "releaseId" TEXT;

-- CreateTable
CREATE TABLE "Release" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "datasetId" TEXT NOT NULL,
    "plan" TEXT NOT NULL,
    "jobId" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "Release_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ReleaseResult" (
    "releaseId" TEXT NOT NULL,
    "runIds" TEXT[],
    "entries" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "ReleaseResult_pkey" PRIMARY KEY ("releaseId")
);

-- CreateTable
CREATE TABLE "ReleaseEvent" (
    "releaseId" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "change" "ReleaseChange" NOT NULL,
    "time" TIMESTAMPTZ(3) NOT NULL,
    "author" TEXT NOT NULL,
    "text" TEXT,
    "appealsCloseAt" TIMESTAMPTZ(3),

    CONSTRAINT "ReleaseEvent_pkey" PRIMARY KEY ("releaseId","position")
);

-- CreateIndex
CREATE UNIQUE INDEX "Release_jobId_key" ON "Release"("jobId");

-- CreateIndex
CREATE INDEX "Run_jobId_idx" ON "Run"("jobId");

-- AddForeignKey
ALTER TABLE "ReleaseResult" ADD CONSTRAINT "ReleaseResult_releaseId_fkey" FOREIGN KEY ("releaseId") REFERENCES "Release"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ReleaseEvent" ADD CONSTRAINT "ReleaseEvent_releaseId_fkey" FOREIGN KEY ("releaseId") REFERENCES "Release"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON "Release"
  EXECUTE FUNCTION refuse_change('its rows are append-only');
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON "ReleaseResult"
  EXECUTE FUNCTION refuse_change('its rows are append-only');
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON "ReleaseEvent"
  EXECUTE FUNCTION refuse_change('its rows are append-only');
