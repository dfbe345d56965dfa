import { type EventEmitter, once } from "node:events";

/** Resolves at the next `event`, or after `timeoutMilliseconds`. The timeout does not keep the process alive. */
export async function waitForEvent(
  emitter: EventEmitter,
  event: string,
  timeoutMilliseconds: number,
): Promise<void> {
  await once(emitter, event, { signal: AbortSignal.timeout(Math.ceil(timeoutMilliseconds)) }).catch(() => {});
}
