-- AlterTable
ALTER TABLE "PublicationEvent" ADD COLUMN     "isReasonShown" BOOLEAN;
