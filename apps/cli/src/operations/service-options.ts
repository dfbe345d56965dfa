import { availableParallelism } from "node:os";
import { type Command, InvalidArgumentError, Option } from "commander";
import { type StoreFlags, createIntegerParser } from "../store/options.ts";

const DEFAULT_PORT = 4000;
const MAX_JOBS = 64;
/** A state's fit takes over a gigabyte, so more than this at a time is for the operator to decide. */
const MAX_DEFAULT_JOBS = 2;

const parsePort = createIntegerParser(65_535);

export interface ServiceFlags extends StoreFlags {
  readonly host: string;
  readonly jobs: number;
  readonly metricsPort?: number;
  readonly port?: number;
  readonly publicUrl?: string;
  readonly trustProxy?: string;
  readonly oidc?: string;
}

function parseOrigin(text: string): string {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new InvalidArgumentError("Give an address with no path, such as https://growth.example.org.");
}

export function createPublicUrlOption(description: string): Option {
  return new Option("--public-url <url>", description).env("CHALKLINE_PUBLIC_URL").argParser(parseOrigin);
}

export const DEFAULT_URL = `http://127.0.0.1:${DEFAULT_PORT}`;

export function addWorkerOptions(command: Command): Command {
  const jobs = Math.min(availableParallelism(), MAX_DEFAULT_JOBS);
  return command
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option(
      "--jobs <count>",
      "how many imports and runs to do at a time",
      createIntegerParser(MAX_JOBS),
      jobs,
    )
    .option(
      "--metrics-port <port>",
      "serve /healthz, /readyz and /metrics there, with no sign-in",
      parsePort,
    );
}

export function addServeOptions(command: Command): Command {
  return addWorkerOptions(
    command.option("--port <port>", "the port; 0 picks a free one", parsePort, DEFAULT_PORT),
  )
    .addOption(createPublicUrlOption("the address that users type, when behind a proxy"))
    .addOption(
      new Option(
        "--trust-proxy <addresses>",
        "proxies whose X-Forwarded headers count, such as loopback",
      ).env("CHALKLINE_TRUST_PROXY"),
    )
    .addOption(new Option("--oidc <file>", "OpenID Connect settings, as JSON").env("CHALKLINE_OIDC"));
}
