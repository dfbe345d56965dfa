-- AlterEnum
ALTER TYPE "Role" ADD VALUE 'district';

-- AlterTable
ALTER TABLE "User" ADD COLUMN     "districtId" TEXT;

-- CreateIndex
CREATE INDEX "Unit_districtId_kind_idx" ON "Unit"("districtId", "kind");
