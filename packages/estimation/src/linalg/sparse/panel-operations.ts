import type { Block } from "../block.ts";

/**
 * The work on one panel of a factor U, where U′U is the matrix. In place of each diagonal block of U the panel
 * keeps that block's inverse, so that every later step only multiplies.
 */
export interface PanelOperations {
  /** Factors the panel and subtracts its update from later ones. False if a pivot is not positive. */
  factor(panel: number): boolean;
  /** The panel's part of x ← U′⁻¹x. */
  solveForward(panel: number, x: Block): void;
  /** The panel's part of x ← U⁻¹x. */
  solveBackward(panel: number, x: Block): void;
  /** Replaces the panel by the same entries of the matrix's inverse, which later panels already hold. */
  invert(panel: number): void;
}
