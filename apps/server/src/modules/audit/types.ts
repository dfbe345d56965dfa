import { ArgsType, Field, ID, InputType, Int, ObjectType } from "type-graphql";
import * as z from "zod";
import type { SignedHead } from "../../core/audit/proofs.ts";
import { PageArgs } from "../../platform/graphql/connection.ts";
import { createOutputType } from "../../platform/graphql/zod-types.ts";
import type { LogFilter, StoredLogEntry } from "./search.ts";
import type { StoreVerification } from "./verify-store.ts";

@ObjectType("Disclosure", { description: "One occasion on which someone was shown a person's data." })
export class Disclosure {
  @Field(() => Int, { description: "The entry's place in the log, from 0." })
  index!: number;

  @Field(() => Date, { description: "When, by the server's clock." })
  time!: Date;

  @Field(() => String, {
    nullable: true,
    description: "Their email address. Null if they were not signed in.",
  })
  actor!: string | null;

  @Field(() => String, { nullable: true, description: "Their role at the time." })
  role!: string | null;

  @Field(() => String, { description: "The purpose that they stated, or else their role's usual one." })
  purpose!: string;

  @Field(() => String, { description: "What happened, such as `data.read` or `run.published`." })
  action!: string;

  @Field(() => [String], { description: "The fields or downloads that were read or refused." })
  fields!: string[];

  @Field(() => [String], {
    description: "What was shown, in words, such as `results` or `students' scores`.",
  })
  seen!: string[];
}

@ObjectType("AuditEvent", { description: "One entry of the log." })
export class AuditEvent extends Disclosure {
  @Field(() => [String], { description: "Whom and what it is about, such as `teacher:T12` or `run:ID`." })
  subjects!: string[];

  @Field(() => String, { description: "The whole entry as canonical JSON: the bytes that are hashed." })
  body!: string;
}

function describeDisclosedData(event: StoredLogEntry["event"]): string[] {
  if (event.action === "run.bundled") return ["an evidence bundle of a whole run"];
  if (event.action !== "data.read") return [];
  const { teachers, runs, wholeRuns, wholeDatasets, students, corrections } = event;
  return [
    teachers && (runs ? "results" : "name, in a search or list"),
    students && "students' scores",
    wholeRuns && "an export of a whole run",
    wholeDatasets && "a file with student rows, such as those set aside",
    corrections && "a request for a correction",
  ].filter((text) => text !== undefined);
}

export function toDisclosure({ index, time, actor, purpose, event }: StoredLogEntry): Disclosure {
  return {
    index,
    time: new Date(time),
    actor: actor?.email ?? null,
    role: actor?.role ?? null,
    purpose,
    action: event.action,
    fields: "fields" in event ? event.fields : "attempted" in event ? event.attempted : [],
    seen: describeDisclosedData(event),
  };
}

export function toAuditEvent(entry: StoredLogEntry): AuditEvent {
  return { ...toDisclosure(entry), subjects: entry.about, body: entry.body };
}

@InputType("AuditFilter", { description: "Entries must meet every condition given." })
class AuditFilter implements LogFilter {
  @Field(() => String, { nullable: true, description: "One of `auditActions`." })
  action?: string | null;

  @Field(() => String, { nullable: true, description: "A user's email address or id." })
  actor?: string | null;

  @Field(() => ID, { nullable: true, description: "Reads of this teacher's estimates." })
  teacherId?: string | null;

  @Field(() => ID, { nullable: true, description: "Reads of this school's figures." })
  schoolId?: string | null;

  @Field(() => ID, { nullable: true, description: "Entries about this run or study." })
  runId?: string | null;

  @Field(() => ID, { nullable: true, description: "Entries about this dataset." })
  datasetId?: string | null;

  @Field(() => Date, { nullable: true, description: "At or after this time." })
  from?: Date | null;

  @Field(() => Date, { nullable: true, description: "Before this time." })
  to?: Date | null;
}

@ArgsType()
export class AuditEventArgs extends PageArgs {
  @Field(() => AuditFilter, { nullable: true, description: "Which entries to list." })
  filter?: AuditFilter | null;
}

@ArgsType()
export class DisclosureArgs extends PageArgs {
  @Field(() => ID, { nullable: true, description: "A teacher's id. A teacher may ask only about their own." })
  teacherId?: string | null;

  @Field(() => ID, { nullable: true, description: "A student's id or pseudonym, for reviewers and admins." })
  studentId?: string | null;

  @Field(() => Boolean, {
    nullable: true,
    description:
      "Merges one person's entries within a minute into one viewing, since a page makes several reads.",
  })
  grouped?: boolean | null;
}

export const Checkpoint = createOutputType(
  z.object({
    size: z.int().describe("How many entries it covers."),
    rootHash: z.string().describe("The root of their Merkle tree, in hexadecimal."),
    signedNote: z.string().nullable().describe("The checkpoint in the C2SP format: the text to keep."),
    publicKey: z.string().describe("The key that signed it, as NAME+ID+BASE64."),
    keyFingerprint: z.string().describe("The SHA-256 of that key."),
  }) satisfies z.ZodType<SignedHead>,
  "Checkpoint",
  "The log's signed state. Whoever keeps a copy can later tell if history was rewritten.",
);

export const MerkleProof = createOutputType(
  z.object({
    size: z.int().describe("The size of the tree whose root it leads to."),
    hashes: z.array(z.string()).describe("In hexadecimal, from the bottom up."),
  }),
  "MerkleProof",
  "An inclusion or consistency proof, as RFC 6962 defines them.",
);

export const AuditVerification = createOutputType(
  z.object({
    intact: z.boolean().describe("Whether nothing was found to be off."),
    problem: z.string().nullable().describe("The first thing that is off."),
    checkpoint: z
      .object({
        size: z.int().describe("How many entries it covers."),
        rootHash: z.string().describe("Its root, in hexadecimal."),
      })
      .meta({ id: "SavedCheckpoint", description: "A checkpoint that the caller kept." })
      .nullable()
      .describe("The checkpoint that the log was compared with. It matched if `intact` is true."),
    entries: z.int().describe("Log entries found intact."),
    datasets: z.int().describe("Datasets found intact."),
    destroyedDatasets: z.int().describe("Those of them whose student rows were destroyed on record."),
    runs: z.int().describe("Runs and studies found intact, with their estimates."),
    records: z.int().describe("Other records found intact: publications, notes, corrections, holds, users."),
  }) satisfies z.ZodType<StoreVerification>,
  "AuditVerification",
  "What a check of the log, and of the store against the log, found.",
);
