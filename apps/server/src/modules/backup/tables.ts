import type pg from "pg";

export interface Table {
  readonly name: string;
  readonly columns: string[];
}

/** The store's own tables. pg-boss's are in another schema, and are rebuilt from the jobs. */
export async function listTables(connection: pg.ClientBase): Promise<Table[]> {
  const { rows } = await connection.query<Table>(`
    SELECT relname AS name, array_agg(attname::text ORDER BY attnum) AS columns
    FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
    WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND relname <> '_prisma_migrations'
      AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
    GROUP BY relname ORDER BY relname`);
  return rows;
}

/** Runs `load` with triggers and foreign keys disabled, then checks the keys and moves sequences past the new rows. */
export async function loadWithoutConstraints(
  connection: pg.ClientBase,
  load: () => Promise<void>,
): Promise<void> {
  const { rows } = await connection.query<{ before: string; after: string }>(`
    WITH own AS (SELECT oid FROM pg_class WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r')
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS before,
      format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS after
    FROM pg_constraint WHERE contype = 'f' AND conrelid IN (TABLE own)
    UNION ALL
    SELECT format('ALTER TABLE %s DISABLE TRIGGER %I', tgrelid::regclass, tgname),
      format('ALTER TABLE %s ENABLE %s TRIGGER %I', tgrelid::regclass, CASE tgenabled WHEN 'A' THEN 'ALWAYS' END, tgname)
    FROM pg_trigger WHERE NOT tgisinternal AND tgrelid IN (TABLE own)
    UNION ALL
    SELECT '', format('SELECT setval(%L, max(%I)) FROM %s', sequence, attname, attrelid::regclass)
    FROM own JOIN pg_attribute ON attrelid = own.oid AND attnum > 0 AND NOT attisdropped,
      LATERAL (SELECT pg_get_serial_sequence(own.oid::regclass::text, attname) AS sequence) AS serial
    WHERE sequence IS NOT NULL`);
  await connection.query(rows.map(({ before }) => before).join(";"));
  await load();
  await connection.query(rows.map(({ after }) => after).join(";"));
}
