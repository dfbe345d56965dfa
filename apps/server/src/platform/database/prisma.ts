import type { Prisma } from "./generated/prisma/client.ts";

export * from "./generated/prisma/client.ts";

export type Transaction = Prisma.TransactionClient;
