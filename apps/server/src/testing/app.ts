import { StoreClient } from "../app/operator-api/client.ts";
import { issueToken } from "../core/identity/tokens.ts";
import { addUser, type UserFields } from "../core/identity/users.ts";
import { OPERATOR, type Viewer } from "../core/identity/viewer.ts";
import { type ServiceSettings, startService } from "../app/service.ts";
import type { Store } from "../platform/store/store.ts";
import { openTestStore } from "./store.ts";

/* eslint-disable @typescript-eslint/no-explicit-any -- tests read responses without declaring their types */
export interface TestClient extends Pick<StoreClient, "upload" | "download"> {
  raw<Data = any>(
    query: string,
    variables?: object,
  ): Promise<{ data?: Data | null; errors?: readonly any[] }>;
  request<Data = any>(query: string, variables?: object): Promise<Data>;
  fetch(path: string, init?: RequestInit): Promise<Response>;
}

export interface TestUser extends TestClient {
  readonly viewer: Viewer;
  readonly token: string;
}

export interface TestApp {
  readonly store: Store;
  readonly url: string;
  readonly operator: Omit<TestClient, "fetch">;
  readonly anonymous: TestClient;
  /** Adds a user, and gives a client that holds their token. */
  signIn(user: Omit<UserFields, "email"> & { email?: string }): Promise<TestUser>;
  close(): Promise<void>;
}

export function createTestClient(url: string, token: string | null): TestClient {
  const authorization: Record<string, string> = token === null ? {} : { authorization: `Bearer ${token}` };
  return Object.assign(new StoreClient(url, token), {
    fetch: (path: string, init: RequestInit = {}) =>
      fetch(url + path, { redirect: "manual", ...init, headers: { ...authorization, ...init.headers } }),
  });
}

/** The whole server on a free loopback port and a new store. */
export async function startTestApp(settings: Partial<ServiceSettings> = {}): Promise<TestApp> {
  const store = await openTestStore();
  const service = await startService(store, { host: "127.0.0.1", port: 0, jobs: 2, ...settings });
  const url = service.url!;
  let userCount = 0;
  return {
    store,
    url,
    operator: service.operator,
    anonymous: createTestClient(url, null),
    async signIn(fields) {
      const user = await addUser(store, OPERATOR, {
        email: `${fields.role}${++userCount}@example.org`,
        ...fields,
      });
      const { id, email, role, schoolIds, teacherId, districtId } = user;
      const { jwt: token } = await issueToken(store, OPERATOR, email);
      return Object.assign(createTestClient(url, token), {
        token,
        viewer: { id, email, role, schoolIds, teacherId, districtId },
      });
    },
    close: () => service.close(0).finally(() => store.close()),
  };
}
