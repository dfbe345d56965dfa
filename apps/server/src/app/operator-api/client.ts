import { once } from "node:events";
import { createReadStream, createWriteStream } from "node:fs";
import { rename, rm, stat } from "node:fs/promises";
import { type IncomingMessage, type OutgoingHttpHeaders, request } from "node:http";
import { basename } from "node:path";
import type { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { ChalklineError, type ErrorCode } from "@chalkline/estimation/internal";
import { OWNER_ONLY_FILE, PARTIAL_SUFFIX, syncPath } from "../../platform/files/durable-files.ts";

export interface GraphqlResponse<Data> {
  readonly data?: Data | null;
  readonly errors?: readonly { readonly message: string; readonly extensions?: { readonly code?: string } }[];
}

function createServerUnavailableError(cause: unknown): ChalklineError {
  return new ChalklineError("UNAVAILABLE", "The server that has this store open stopped answering.", {
    cause,
  });
}

function createFileError(path: string, verb: string, { code }: NodeJS.ErrnoException): ChalklineError {
  const cause = code === "ENOENT" ? "no such file or folder" : code === "ENOSPC" ? "the disk is full" : code;
  return new ChalklineError("INVALID_INPUT", `Cannot ${verb} ${path}: ${cause}.`);
}

/** An HTTP client for GraphQL, uploads and downloads, authenticated by a bearer token. */
export class StoreClient {
  readonly #url: string;
  readonly #token: string | null;
  readonly #uploads: string[] = [];

  constructor(url: string, token: string | null) {
    this.#url = url;
    this.#token = token;
  }

  /** Returns the raw GraphQL response, including its `errors`. */
  async raw<Data>(query: string, variables?: object): Promise<GraphqlResponse<Data>> {
    const headers = { "content-type": "application/json" };
    const response = await this.#send("POST", "/graphql", headers, JSON.stringify({ query, variables }));
    return json(response).catch((error: unknown) =>
      Promise.reject(createServerUnavailableError(error)),
    ) as Promise<GraphqlResponse<Data>>;
  }

  async request<Data>(query: string, variables?: object): Promise<Data> {
    const { data, errors: [error] = [] } = await this.raw<Data>(query, variables);
    if (error) throw new ChalklineError(error.extensions?.code as ErrorCode, error.message);
    return data as Data;
  }

  /** Returns the upload id, which the import mutation takes. */
  async upload(path: string, name = basename(path)): Promise<string> {
    const file = await stat(path).catch((error: NodeJS.ErrnoException) => {
      throw createFileError(path, "read", error);
    });
    if (file.isDirectory()) throw new ChalklineError("INVALID_INPUT", `${path} is a folder, not a file.`);
    const content = createReadStream(path, { highWaterMark: 2 ** 20 });
    await once(content, "open").catch((error: NodeJS.ErrnoException) =>
      Promise.reject(createFileError(path, "read", error)),
    );
    const headers = file.isFile() ? { "content-length": file.size } : {};
    const response = await this.openResponse(
      "POST",
      `/uploads?name=${encodeURIComponent(name)}`,
      headers,
      content,
    );
    const { id } = (await json(response)) as { id: string };
    this.#uploads.push(id);
    return id;
  }

  /** Deletes this client's uploads, except those that a job is still reading. */
  async discardUploads(): Promise<void> {
    for (const id of this.#uploads.splice(0)) (await this.openResponse("DELETE", `/uploads/${id}`)).resume();
  }

  /** Saves `/downloads/<path>` to `file` atomically, with owner-only permissions. */
  async download(path: string, file: string): Promise<void> {
    const response = await this.openResponse("GET", path.startsWith("/") ? path : `/downloads/${path}`);
    const partial = `${file}.${process.pid}${PARTIAL_SUFFIX}`;
    try {
      await pipeline(response, createWriteStream(partial, { mode: OWNER_ONLY_FILE }));
      await syncPath(partial);
      await rename(partial, file);
    } catch (error) {
      await rm(partial, { force: true });
      const fileError = error as NodeJS.ErrnoException;
      throw fileError.code === "ECONNRESET"
        ? createServerUnavailableError(error)
        : createFileError(file, "write", fileError);
    }
  }

  /** Returns the response stream, or throws the server's error if the status is 300 or above. */
  async openResponse(
    method: string,
    path: string,
    headers?: OutgoingHttpHeaders,
    body?: Readable,
  ): Promise<IncomingMessage> {
    const response = await this.#send(method, path, headers, body);
    if (Number(response.statusCode) < 300) return response;
    const { error } = (await json(response)) as { error: { code: ErrorCode; message: string } };
    body?.destroy();
    response.socket?.destroy();
    throw new ChalklineError(error.code, error.message);
  }

  #send(
    method: string,
    path: string,
    headers: OutgoingHttpHeaders = {},
    body?: string | Readable,
  ): Promise<IncomingMessage> {
    const authorization = this.#token === null ? {} : { authorization: `Bearer ${this.#token}` };
    return new Promise((resolve, reject) => {
      const outgoing = request(
        this.#url + path,
        { method, headers: { ...headers, ...authorization } },
        resolve,
      );
      outgoing.on("error", (error) => reject(createServerUnavailableError(error)));
      if (typeof body === "object") body.on("error", (error) => outgoing.destroy(error)).pipe(outgoing);
      else outgoing.end(body);
    });
  }
}
