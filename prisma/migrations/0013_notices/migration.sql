-- CreateEnum
CREATE TYPE "NoticeState" AS ENUM ('pending', 'sent', 'failed');

-- CreateTable
CREATE TABLE "Site" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "url" TEXT NOT NULL,
    "sendsMail" BOOLEAN NOT NULL,

    CONSTRAINT "Site_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Notice" (
    "batchId" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "isInvitation" BOOLEAN NOT NULL,
    "state" "NoticeState" NOT NULL DEFAULT 'pending',
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "error" TEXT,
    "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "Notice_pkey" PRIMARY KEY ("batchId","userId")
);

-- CreateIndex
CREATE INDEX "Notice_state_batchId_attempts_idx" ON "Notice"("state", "batchId", "attempts");
