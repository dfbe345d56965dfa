import { Matrix } from "ml-matrix";
import { minimiseOverSemidefinite, SymmetricBlocks } from "../../linalg/semidefinite.ts";
import { mapEigenvalues } from "../../linalg/small-matrix.ts";
import { Coordinates } from "./coordinates.ts";
import type { Derivatives, Score } from "./derivatives.ts";

/** A previous iterate of the optimiser. */
export interface Iterate {
  readonly covariances: readonly Matrix[];
  readonly scores: readonly Score[];
}

export interface Step {
  readonly covariances: Matrix[];
  /** The predicted decrease of the objective. */
  readonly gain: number;
  /** The covariances at `times` the step, projected onto the positive semidefinite cone. */
  extrapolate(times: number): Matrix[];
}

/** An iterate within this many squared standard errors is used for a BFGS update. */
const MAX_LOCAL_DISTANCE = 1;
/** A more distant one is used only if |log(observed / modelled curvature)| exceeds this times the relative step. */
const CURVATURE_DRIFT = 5;
const MAX_RELATIVE_STEP = 0.2;

/** A quadratic model of the objective around one point, to be minimised over positive semidefinite Σ. */
export class LocalModel {
  readonly information: Matrix;
  private readonly terms: readonly Coordinates[];
  private readonly blocks: SymmetricBlocks;
  private readonly position: Matrix;
  private readonly gradient: Matrix;
  private readonly curvature: Matrix;

  constructor(
    covariances: readonly Matrix[],
    derivatives: Derivatives,
    levels: readonly number[],
    visited: readonly Iterate[],
  ) {
    this.terms = derivatives.scores.map((score, t) => new Coordinates(score, levels[t]));
    this.blocks = new SymmetricBlocks(covariances.map(({ rows }) => rows));
    this.position = this.toPosition(covariances);
    this.gradient = this.toGradient(derivatives.scores);
    this.information = derivatives.computeInformation(this.terms.map(({ directions }) => directions));
    this.curvature = this.information.clone();
    for (const earlier of visited) this.applyBfgsUpdate(earlier);
    // Rounding can leave a flat direction slightly negative, and no step would then be taken along it.
    this.curvature = mapEigenvalues(this.curvature, Math.abs);
  }

  /** The model's minimum once `damping` is added to its curvature in every direction. */
  computeStep(damping: number): Step {
    const { position, gradient } = this;
    const curvature = Matrix.eye(position.rows).mul(damping).add(this.curvature);
    const target = minimiseOverSemidefinite({ origin: position, gradient, curvature }, this.blocks);
    const move = Matrix.sub(target, position);
    return {
      covariances: this.toCovariances(target),
      extrapolate: (times) => this.toCovariances(this.blocks.project(Matrix.mul(move, times).add(position))),
      gain: -gradient.dot(move) - move.dot(curvature.mmul(move)) / 2,
    };
  }

  /** A BFGS update, so that the curvature agrees with the observed change in the gradient. */
  private applyBfgsUpdate({ covariances, scores }: Iterate): void {
    const move = this.toPosition(covariances).sub(this.position);
    const change = this.toGradient(scores).sub(this.gradient);
    const predicted = this.curvature.mmul(move);
    const [modelled, observed] = [move.dot(predicted), move.dot(change)];
    const relativeStep = Math.max(
      ...this.blocks.unflatten(move).map((block, t) => block.norm() / this.terms[t].unit),
    );
    const isInformative =
      Math.max(modelled, observed) < MAX_LOCAL_DISTANCE ||
      (relativeStep < MAX_RELATIVE_STEP &&
        Math.abs(Math.log(observed / modelled)) > CURVATURE_DRIFT * relativeStep);
    if (!(modelled > 0 && observed > 0.01 * modelled && isInformative)) return;
    this.curvature.add(change.mmul(change.transpose()).div(observed));
    this.curvature.sub(predicted.mmul(predicted.transpose()).div(modelled));
  }

  private toCovariances(position: Matrix): Matrix[] {
    return this.blocks.unflatten(position).map((block, t) => this.terms[t].toCovariance(block));
  }

  private toPosition(covariances: readonly Matrix[]): Matrix {
    return this.blocks.flatten(this.terms.map((term, t) => term.transformCovariance(covariances[t])));
  }

  private toGradient(scores: readonly Score[]): Matrix {
    return this.blocks.flatten(this.terms.map((term, t) => term.transformGradient(scores[t])));
  }
}
