import { createHash, randomBytes, randomUUID, timingSafeEqual } from "node:crypto";
import { ChalklineError } from "@chalkline/estimation/internal";
import express, { type Router } from "express";
import { OPERATOR, setViewer } from "../../core/identity/viewer.ts";
import { createErrorHandler } from "../../platform/http/errors.ts";
import { type Listener, startListener } from "../../platform/http/listen.ts";
import type { Store } from "../../platform/store/store.ts";
import { GREETING_PATH, type OperatorEndpoint } from "./endpoint-file.ts";

const computeSha256 = (text: string): Buffer => createHash("sha256").update(text).digest();

/** Serves the API to the CLI on a separate loopback port, so that no proxy exposes operator permissions. */
export async function startOperatorListener(store: Store, api: Router): Promise<Listener & OperatorEndpoint> {
  const secret = randomBytes(32).toString("base64url");
  const greeting = randomUUID();
  const expectedDigest = computeSha256(`Bearer ${secret}`);
  const app = express()
    .disable("etag")
    .use((request, _response, next) => {
      if (!timingSafeEqual(computeSha256(request.headers.authorization ?? ""), expectedDigest)) {
        throw new ChalklineError("UNAUTHENTICATED", "This port is for the chalkline command.");
      }
      setViewer(request, OPERATOR);
      next();
    })
    .get(GREETING_PATH, (_request, response) => void response.send(greeting))
    .get("/backup", async (_request, response) => {
      const { writeBackup } = await import("../../modules/backup/index.ts");
      await writeBackup(store, response);
    })
    .use(api, createErrorHandler(store));
  return { ...(await startListener(app, "127.0.0.1", 0)), secret, greeting };
}
