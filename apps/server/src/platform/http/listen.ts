import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { type AddressInfo, isIPv6, type Socket } from "node:net";
import { ChalklineError } from "@chalkline/estimation/internal";

/** Long enough to upload a state's scores over a slow line. */
const REQUEST_TIMEOUT_MILLISECONDS = 3_600_000;
/** Longer than proxies keep idle connections, so that they never reuse one that is being closed. */
const KEEP_ALIVE_MILLISECONDS = 75_000;
const DRAIN_CHECK_MILLISECONDS = 20;

export interface Listener {
  readonly url: string;
  /** Stops accepting, and gives requests in flight some time to finish. */
  close(graceMilliseconds: number): Promise<void>;
}

function formatOrigin(address: string, port: number): string {
  const host = address.replace(/^::ffff:(?=\d+\.)/, "");
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/** The origin of the socket's local end, which unlike the Host header cannot be forged. */
export function getLocalOrigin({ localAddress = "", localPort = 0 }: Socket): string {
  return formatOrigin(localAddress, localPort);
}

export async function startListener(handler: RequestListener, host: string, port: number): Promise<Listener> {
  const server = createServer(
    { requestTimeout: REQUEST_TIMEOUT_MILLISECONDS, keepAliveTimeout: KEEP_ALIVE_MILLISECONDS },
    handler,
  );
  await once(server.listen(port, host), "listening").catch(({ code }: NodeJS.ErrnoException) => {
    const cause = code === "EADDRINUSE" ? "it is in use" : code;
    throw new ChalklineError("UNAVAILABLE", `Cannot listen on port ${port} of ${host}: ${cause}.`);
  });
  const bound = server.address() as AddressInfo;
  const isWildcardAddress = ["0.0.0.0", "::"].includes(bound.address);
  return {
    url: formatOrigin(isWildcardAddress ? "127.0.0.1" : bound.address, bound.port),
    async close(graceMilliseconds) {
      const draining = setInterval(() => server.closeIdleConnections(), DRAIN_CHECK_MILLISECONDS);
      const deadline = setTimeout(() => server.closeAllConnections(), graceMilliseconds);
      await once(server.close(), "close");
      clearInterval(draining);
      clearTimeout(deadline);
    },
  };
}
