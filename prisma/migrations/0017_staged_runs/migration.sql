-- CreateTable
CREATE TABLE "StagedRun" (
    "runId" TEXT NOT NULL,
    "jobId" TEXT NOT NULL,

    CONSTRAINT "StagedRun_pkey" PRIMARY KEY ("runId")
);

ALTER TABLE "Estimate"
  ALTER COLUMN "runId" TYPE UUID USING "runId"::uuid,
  ALTER COLUMN "percentile" TYPE REAL,
  ALTER COLUMN "percentileLower" TYPE REAL,
  ALTER COLUMN "percentileUpper" TYPE REAL;

CREATE FUNCTION has_result(run_id text) RETURNS boolean LANGUAGE sql STABLE
  RETURN EXISTS (SELECT FROM "RunResult" WHERE "runId" = run_id);

DO $$
DECLARE
  guarded text;
BEGIN
  FOREACH guarded IN ARRAY ARRAY['Estimate', 'SchoolGrowth'] LOOP
    EXECUTE format('DROP TRIGGER append_only ON %I', guarded);
    EXECUTE format(
      'CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON %I EXECUTE FUNCTION refuse_change(%L)',
      guarded, 'its rows are append-only');
    EXECUTE format(
      'CREATE TRIGGER kept BEFORE DELETE ON %I FOR EACH ROW WHEN (has_result(OLD."runId"::text)) EXECUTE FUNCTION refuse_change(%L)',
      guarded, 'the rows of a finished run are append-only');
  END LOOP;
END $$;
