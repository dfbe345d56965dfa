import pg from "pg";
import { checkDatabaseTime, getRequestScope } from "../scheduling/request-scope.ts";

/**
 * A pool on which a request's statements first wait in their user's queue, so that one user never fills
 * the pool's. A transaction waits there once, in `scheduleTransaction`, and then takes a connection directly.
 */
export class ScheduledPool extends pg.Pool {
  override query(...call: unknown[]): never {
    const scope = getRequestScope();
    if (!scope) return Reflect.apply(super.query.bind(this), this, call) as never;
    const { scheduler } = scope;
    return scheduler.statements(async () => {
      checkDatabaseTime(scope);
      await scheduler.waitForBalance();
      const connection = await this.connect();
      const startTime = performance.now();
      let isFailed = true;
      try {
        const result: unknown = await Reflect.apply(connection.query.bind(connection), connection, call);
        isFailed = false;
        return result;
      } finally {
        // As `pg.Pool.query` does, a connection is discarded after an error.
        connection.release(isFailed);
        const milliseconds = performance.now() - startTime;
        scope.databaseMilliseconds += milliseconds;
        if (this.options.max === 1) scheduler.recordBusyTime(milliseconds);
        scheduler.recordContinuation();
      }
    }) as never;
  }
}
