import { StoreClient } from "../../apps/server/src/app/operator-api/client.ts";
import type { StoreLocation } from "../../apps/server/src/platform/store/location.ts";
import type { TestClient } from "../../apps/server/src/testing/app.ts";
import { COMMAND, getCommandOutput, type Environment, spawnCommand, startCommand } from "./service.ts";

export const ADMIN = "admin@example.org";

export type Client = Omit<TestClient, "fetch">;

/** Runs the built command against one store. */
export class Site {
  readonly #started: ReturnType<typeof spawnCommand>[] = [];
  /** An admin's. The first server issues one unless it is given. */
  token?: Promise<string>;

  constructor(
    readonly location: StoreLocation,
    readonly environment: Environment = {},
    /** A program that every command is started through. */
    readonly wrapper: string[] = [],
  ) {}

  spawn(...args: string[]) {
    const running = spawnCommand(...this.#call(args));
    this.#started.push(running);
    return running;
  }

  getOutput(...args: string[]) {
    return getCommandOutput(...this.#call(args));
  }

  async getJson(...args: string[]) {
    return JSON.parse(await this.getOutput(...args, "--json"));
  }

  /** Starts a server, with a client that is signed in as an admin. */
  async serve(...flags: string[]) {
    const server = await startCommand(...this.#call(["serve", "--port", "0", ...flags]));
    this.#started.push(server);
    this.token ??= this.getOutput("user", "add", ADMIN, "--role", "admin").then(() =>
      this.getOutput("token", ADMIN),
    );
    const token = await this.token;
    return { ...server, token, admin: new StoreClient(server.url, token) as Client };
  }

  async killAll() {
    await Promise.all(this.#started.splice(0).map((running) => running.kill()));
  }

  #call(args: string[]): Parameters<typeof spawnCommand> {
    const { directory, databaseUrl } = this.location;
    const environment = { ...this.environment, DATABASE_URL: databaseUrl };
    return [[...args, "--data", directory], environment, [...this.wrapper, process.execPath, COMMAND]];
  }
}

export type Server = Awaited<ReturnType<Site["serve"]>>;
