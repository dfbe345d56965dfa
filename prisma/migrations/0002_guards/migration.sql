INSERT INTO "AuditHead" (id, size, frontier) VALUES (1, 0, '');

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION '% on "%" is refused: %', TG_OP, TG_TABLE_NAME, TG_ARGV[0] USING ERRCODE = 'restrict_violation';
END $$;

DO $$
DECLARE
  guarded text;
BEGIN
  FOREACH guarded IN ARRAY ARRAY[
    'AuditEntry', 'PublicationEvent', 'ReviewNote', 'Correction', 'CorrectionDecision', 'RetentionEvent',
    'Dataset', 'Run', 'RunResult', 'Estimate', 'SchoolGrowth'
  ] LOOP
    EXECUTE format(
      'CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON %I EXECUTE FUNCTION refuse_change(%L)',
      guarded, 'its rows are append-only');
  END LOOP;
END $$;

CREATE TRIGGER kept BEFORE DELETE OR TRUNCATE ON "AuditHead"
  EXECUTE FUNCTION refuse_change('the log only grows');
CREATE TRIGGER only_grows BEFORE UPDATE ON "AuditHead" FOR EACH ROW WHEN (NEW.size <= OLD.size)
  EXECUTE FUNCTION refuse_change('the log only grows');
