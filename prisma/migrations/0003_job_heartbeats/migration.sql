-- pg-boss holds each job's claim and heartbeat.
ALTER TABLE "Job" DROP COLUMN "lease", DROP COLUMN "heartbeatAt";

-- Jobs that are already in its queue get the options that new ones are sent with.
DO $$
BEGIN
  IF EXISTS (SELECT FROM "Job" WHERE state IN ('queued', 'running')) THEN
    IF EXISTS (SELECT FROM pgboss.job) THEN
      UPDATE pgboss.job
      SET heartbeat_seconds = 15, expire_seconds = 14 * 86400, keep_until = now() + interval '3650 days'
      WHERE name = 'jobs';
    END IF;
  END IF;
END $$;
