-- AlterTable
ALTER TABLE "Estimate" ADD COLUMN "omittedSubjects" TEXT;
