import { access, constants } from "node:fs/promises";
import { type RequestHandler, Router } from "express";
import { collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import { JobState } from "../database/prisma.ts";
import type { Store } from "../store/store.ts";

const SLOW_SECONDS = 5;
const LATENCY_BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];
/** Paths hold the ids of teachers and schools, so logs and metrics name only the part of the site. */
const SECTIONS = ["graphql", "uploads", "downloads", "auth", "metrics"];

/** Health, readiness, metrics and the request log of one process. */
export class Monitoring {
  /** Set while shutting down, so that a load balancer sends nothing more. */
  draining = false;
  readonly #store: Store;
  readonly #registry = new Registry();
  readonly #requests: Histogram;

  constructor(store: Store) {
    this.#store = store;
    const registers = [this.#registry];
    collectDefaultMetrics({ register: this.#registry });
    this.#requests = new Histogram({
      name: "chalkline_http_request_duration_seconds",
      help: "Time to answer a request.",
      labelNames: ["section", "status"],
      buckets: LATENCY_BUCKETS,
      registers,
    });
    const databaseUp = new Gauge({
      name: "chalkline_database_up",
      help: "Whether the database answers.",
      registers,
    });
    const jobs = new Gauge({
      name: "chalkline_jobs",
      help: "Jobs in the store.",
      labelNames: ["state"],
      registers,
    });
    this.serveMetrics = async (_request, response) => {
      const counts = await store.db.job.groupBy({ by: ["state"], _count: true }).catch(() => null);
      databaseUp.set(counts ? 1 : 0);
      for (const state of counts ? Object.values(JobState) : []) {
        jobs.set({ state }, counts?.find((count) => count.state === state)?._count ?? 0);
      }
      response.type(this.#registry.contentType).send(await this.#registry.metrics());
    };
  }

  readonly serveMetrics: RequestHandler;

  readonly observeRequest: RequestHandler = (request, response, next) => {
    const started = performance.now();
    const [, first] = request.path.split("/");
    const section = SECTIONS.includes(first) ? first : "portal";
    response.once("finish", () => {
      const seconds = (performance.now() - started) / 1000;
      const status = response.statusCode;
      this.#requests.observe({ section, status }, seconds);
      const level = status >= 500 || seconds > SLOW_SECONDS ? "info" : "debug";
      this.#store.log[level](
        { method: request.method, section, status, milliseconds: Math.round(seconds * 1000) },
        "request",
      );
    });
    next();
  };

  createHealthRouter(): Router {
    const routes = Router();
    routes.get("/healthz", (_request, response) => void response.json({ status: "ok" }));
    routes.get("/readyz", async (_request, response) => {
      const status = await this.#getReadiness();
      response.status(status === "ok" ? 200 : 503).json({ status });
    });
    return routes;
  }

  async #getReadiness(): Promise<string> {
    const { db, directory } = this.#store;
    if (this.draining) return "shutting down";
    const [database, files] = await Promise.allSettled([
      db.$queryRaw`SELECT 1`,
      access(directory, constants.W_OK),
    ]);
    if (database.status === "rejected") return "database unreachable";
    return files.status === "rejected" ? "data directory not writable" : "ok";
  }
}
