-- CreateEnum
CREATE TYPE "Role" AS ENUM ('admin', 'researcher', 'principal', 'teacher', 'reviewer');

-- CreateEnum
CREATE TYPE "CredentialKind" AS ENUM ('token', 'session', 'invitation', 'link');

-- CreateEnum
CREATE TYPE "JobState" AS ENUM ('queued', 'running', 'succeeded', 'failed', 'cancelled');

-- CreateEnum
CREATE TYPE "PublicationState" AS ENUM ('published', 'superseded', 'withdrawn');

-- CreateEnum
CREATE TYPE "RetentionChange" AS ENUM ('held', 'released', 'destroyed');

-- CreateEnum
CREATE TYPE "RunKind" AS ENUM ('model', 'study');

-- CreateTable
CREATE TABLE "AuditEntry" (
    "index" INTEGER NOT NULL,
    "body" TEXT NOT NULL,
    "hashes" BYTEA NOT NULL,
    "time" TIMESTAMPTZ(3) NOT NULL,
    "action" TEXT NOT NULL,
    "actorId" TEXT,
    "about" TEXT[],

    CONSTRAINT "AuditEntry_pkey" PRIMARY KEY ("index")
);

-- CreateTable
CREATE TABLE "AuditHead" (
    "id" INTEGER NOT NULL,
    "size" INTEGER NOT NULL,
    "frontier" BYTEA NOT NULL,
    "checkpoint" TEXT,

    CONSTRAINT "AuditHead_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Dataset" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "familyId" TEXT NOT NULL,
    "parentId" TEXT,
    "version" INTEGER NOT NULL,
    "panelDigest" TEXT NOT NULL,
    "keyId" TEXT NOT NULL,
    "subjects" TEXT[],
    "years" INTEGER[],
    "simulated" BOOLEAN NOT NULL,
    "sources" TEXT NOT NULL,
    "lineage" TEXT NOT NULL,
    "options" TEXT NOT NULL,
    "quality" TEXT NOT NULL,
    "createdById" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Dataset_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Unit" (
    "key" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "unitId" TEXT NOT NULL,
    "name" TEXT,
    "districtId" TEXT,

    CONSTRAINT "Unit_pkey" PRIMARY KEY ("key")
);

-- CreateTable
CREATE TABLE "User" (
    "id" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "name" TEXT,
    "role" "Role" NOT NULL,
    "schoolIds" TEXT[],
    "teacherId" TEXT,
    "oidcSubject" TEXT,
    "fromGroups" BOOLEAN NOT NULL DEFAULT false,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "removedAt" TIMESTAMPTZ(3),

    CONSTRAINT "User_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Credential" (
    "id" TEXT NOT NULL,
    "kind" "CredentialKind" NOT NULL,
    "label" TEXT,
    "userId" TEXT NOT NULL,
    "keyId" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expiresAt" TIMESTAMPTZ(3) NOT NULL,
    "revokedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Credential_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Job" (
    "id" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "state" "JobState" NOT NULL DEFAULT 'queued',
    "input" JSONB NOT NULL,
    "output" JSONB,
    "progressMessage" TEXT,
    "progressFraction" DOUBLE PRECISION,
    "errorCode" TEXT,
    "errorMessage" TEXT,
    "requesterId" TEXT NOT NULL,
    "requester" JSONB NOT NULL,
    "lease" TEXT,
    "heartbeatAt" TIMESTAMPTZ(3),
    "interruptions" INTEGER NOT NULL DEFAULT 0,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "startedAt" TIMESTAMPTZ(3),
    "finishedAt" TIMESTAMPTZ(3),

    CONSTRAINT "Job_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "PublicationEvent" (
    "id" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "state" "PublicationState" NOT NULL,
    "time" TIMESTAMPTZ(3) NOT NULL,
    "author" TEXT NOT NULL,
    "reason" TEXT,
    "supersededById" TEXT,
    "checks" JSONB NOT NULL,

    CONSTRAINT "PublicationEvent_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ReviewNote" (
    "id" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "estimateId" TEXT,
    "signOff" BOOLEAN NOT NULL,
    "text" TEXT NOT NULL,
    "time" TIMESTAMPTZ(3) NOT NULL,
    "author" TEXT NOT NULL,

    CONSTRAINT "ReviewNote_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Correction" (
    "id" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "datasetId" TEXT NOT NULL,
    "estimateId" TEXT NOT NULL,
    "requesterId" TEXT NOT NULL,
    "author" TEXT NOT NULL,
    "time" TIMESTAMPTZ(3) NOT NULL,
    "request" TEXT NOT NULL,

    CONSTRAINT "Correction_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "CorrectionDecision" (
    "correctionId" TEXT NOT NULL,
    "accepted" BOOLEAN NOT NULL,
    "author" TEXT NOT NULL,
    "time" TIMESTAMPTZ(3) NOT NULL,
    "reason" TEXT NOT NULL,
    "newDatasetId" TEXT,
    "oldRunIds" TEXT[],
    "newRunIds" TEXT[],

    CONSTRAINT "CorrectionDecision_pkey" PRIMARY KEY ("correctionId")
);

-- CreateTable
CREATE TABLE "RetentionEvent" (
    "datasetId" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "change" "RetentionChange" NOT NULL,
    "reason" TEXT NOT NULL,
    "time" TIMESTAMPTZ(3) NOT NULL,
    "author" TEXT NOT NULL,

    CONSTRAINT "RetentionEvent_pkey" PRIMARY KEY ("datasetId","position")
);

-- CreateTable
CREATE TABLE "Run" (
    "id" TEXT NOT NULL,
    "kind" "RunKind" NOT NULL,
    "name" TEXT NOT NULL,
    "datasetId" TEXT,
    "sourceRunIds" TEXT[],
    "subject" TEXT,
    "settings" TEXT NOT NULL,
    "engineVersion" TEXT NOT NULL,
    "jobId" TEXT NOT NULL,
    "createdById" TEXT NOT NULL,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Run_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "RunResult" (
    "runId" TEXT NOT NULL,
    "digest" TEXT NOT NULL,
    "engineVersion" TEXT NOT NULL,
    "result" TEXT NOT NULL,
    "lineage" TEXT NOT NULL,
    "figuresDigest" TEXT,
    "unitKind" TEXT,
    "rows" TEXT,
    "overview" TEXT,
    "aliases" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "RunResult_pkey" PRIMARY KEY ("runId")
);

-- CreateTable
CREATE TABLE "Estimate" (
    "runId" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "rated" BOOLEAN NOT NULL,
    "unitKind" TEXT NOT NULL,
    "unit" INTEGER NOT NULL,
    "unitId" TEXT NOT NULL,
    "unitKey" TEXT NOT NULL,
    "unitName" TEXT,
    "span" TEXT NOT NULL,
    "year" INTEGER,
    "grade" INTEGER,
    "lastYear" INTEGER NOT NULL,
    "schools" INTEGER[],
    "schoolIds" TEXT[],
    "students" INTEGER NOT NULL,
    "raw" DOUBLE PRECISION,
    "rawSe" DOUBLE PRECISION,
    "estimate" DOUBLE PRECISION,
    "se" DOUBLE PRECISION,
    "reliability" DOUBLE PRECISION,
    "withheld" TEXT,
    "connectedSet" INTEGER,
    "lower" DOUBLE PRECISION,
    "upper" DOUBLE PRECISION,
    "percentile" DOUBLE PRECISION,
    "percentileLower" DOUBLE PRECISION,
    "percentileUpper" DOUBLE PRECISION,
    "level" TEXT,
    "probabilityAboveAverage" DOUBLE PRECISION,
    "scalePoints" DOUBLE PRECISION,
    "percentilePoints" DOUBLE PRECISION,

    CONSTRAINT "Estimate_pkey" PRIMARY KEY ("runId","position")
);

-- CreateTable
CREATE TABLE "SchoolGrowth" (
    "runId" TEXT NOT NULL,
    "schoolId" TEXT NOT NULL,
    "groups" TEXT NOT NULL,

    CONSTRAINT "SchoolGrowth_pkey" PRIMARY KEY ("runId","schoolId")
);

-- CreateTable
CREATE TABLE "StoreIdentity" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "keyFingerprint" TEXT NOT NULL,

    CONSTRAINT "StoreIdentity_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "AuditEntry_action_index_idx" ON "AuditEntry"("action", "index");

-- CreateIndex
CREATE INDEX "AuditEntry_actorId_index_idx" ON "AuditEntry"("actorId", "index");

-- CreateIndex
CREATE INDEX "AuditEntry_time_idx" ON "AuditEntry" USING BRIN ("time");

-- CreateIndex
CREATE INDEX "AuditEntry_about_idx" ON "AuditEntry" USING GIN ("about");

-- CreateIndex
CREATE UNIQUE INDEX "Dataset_familyId_version_key" ON "Dataset"("familyId", "version");

-- CreateIndex
CREATE INDEX "Unit_kind_unitId_idx" ON "Unit"("kind", "unitId");

-- CreateIndex
CREATE UNIQUE INDEX "User_email_key" ON "User"("email");

-- CreateIndex
CREATE UNIQUE INDEX "User_oidcSubject_key" ON "User"("oidcSubject");

-- CreateIndex
CREATE INDEX "Credential_userId_idx" ON "Credential"("userId");

-- CreateIndex
CREATE INDEX "Job_state_idx" ON "Job"("state");

-- CreateIndex
CREATE UNIQUE INDEX "PublicationEvent_runId_state_key" ON "PublicationEvent"("runId", "state");

-- CreateIndex
CREATE INDEX "ReviewNote_runId_time_idx" ON "ReviewNote"("runId", "time");

-- CreateIndex
CREATE INDEX "Correction_requesterId_time_idx" ON "Correction"("requesterId", "time");

-- CreateIndex
CREATE INDEX "Correction_estimateId_idx" ON "Correction"("estimateId");

-- CreateIndex
CREATE UNIQUE INDEX "Run_jobId_key" ON "Run"("jobId");

-- CreateIndex
CREATE INDEX "Run_datasetId_idx" ON "Run"("datasetId");

-- CreateIndex
CREATE INDEX "Estimate_unitKey_idx" ON "Estimate"("unitKey");

-- CreateIndex
CREATE INDEX "Estimate_schoolIds_idx" ON "Estimate" USING GIN ("schoolIds");

-- AddForeignKey
ALTER TABLE "Credential" ADD CONSTRAINT "Credential_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "PublicationEvent" ADD CONSTRAINT "PublicationEvent_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "CorrectionDecision" ADD CONSTRAINT "CorrectionDecision_correctionId_fkey" FOREIGN KEY ("correctionId") REFERENCES "Correction"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Run" ADD CONSTRAINT "Run_datasetId_fkey" FOREIGN KEY ("datasetId") REFERENCES "Dataset"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "RunResult" ADD CONSTRAINT "RunResult_runId_fkey" FOREIGN KEY ("runId") REFERENCES "Run"("id") ON DELETE RESTRICT ON UPDATE CASCADE;
