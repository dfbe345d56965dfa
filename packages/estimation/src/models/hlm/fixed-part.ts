import type { FixedTerm, MixedFit } from "../../mixed/index.ts";
import { MISSING } from "../../panel/index.ts";
import {
  addByCode,
  addFitted,
  addMultiple,
  listTermColumns,
  computeColumnOffsets,
  sumColumnsByGroup,
  divideRows,
  findFreeColumns,
  sumByGroup,
  type CategoryTerm,
  type Groups,
  type NumericTerm,
  type Term,
} from "../../regression/index.ts";
import { gatherCodes } from "../../sample/index.ts";
import { getCoefficients } from "../common/mixed.ts";

/** Columns that have one value for each class, or for each school's year. */
export interface GroupColumns {
  readonly groups: Groups;
  readonly columns: readonly NumericTerm[];
}

/** The fixed terms of the model, in the form that costs the engine least. */
export class FixedPart {
  readonly constantTerms: string[] = [];
  private readonly rowTerms: readonly Term[];
  private readonly groupColumns: readonly GroupColumns[];

  constructor(rowTerms: readonly Term[], groupColumns: readonly GroupColumns[]) {
    this.rowTerms = rowTerms;
    this.groupColumns = groupColumns;
  }

  buildEngineTerms(): FixedTerm[] {
    const rowLevelTerms = this.rowTerms.flatMap((term): FixedTerm[] =>
      "codes" in term ? this.dropBaseline(term) : [{ kind: "numeric", name: term.name, values: term.values }],
    );
    const groupLevelTerms = this.groupColumns.flatMap(({ groups, columns }) => {
      const grouping = { codes: groups.codes, levels: groups.count };
      return columns.map(({ name, values }): FixedTerm => ({ kind: "perLevel", name, grouping, values }));
    });
    return [...rowLevelTerms, ...groupLevelTerms];
  }

  /** Adds x′β to each row's prediction. */
  predict(fit: MixedFit, predicted: Float64Array): void {
    addFitted(this.rowTerms, getCoefficients(fit, this.rowTerms.flatMap(listTermColumns)), predicted);
    for (const { groups, columns } of this.groupColumns) {
      const byGroup = new Float64Array(groups.count);
      const coefficients = getCoefficients(fit, columns.flatMap(listTermColumns));
      columns.forEach(({ values }, i) => addMultiple(coefficients[i], values, byGroup));
      addByCode(byGroup, groups.codes, predicted);
    }
  }

  private dropBaseline(term: CategoryTerm): FixedTerm[] {
    const occurs = new Uint8Array(term.levels.length);
    for (let row = 0, unseen = occurs.length; row < term.codes.length && unseen > 0; row++) {
      unseen -= 1 - occurs[term.codes[row]];
      occurs[term.codes[row]] = 1;
    }
    const { columns, constantTerms } = findFreeColumns([term], (level) => occurs[level] === 1);
    this.constantTerms.push(...constantTerms);
    if (columns.length === 0) return [];
    const recoded = new Int32Array(term.levels.length).fill(MISSING);
    columns.forEach((level, code) => (recoded[level] = code));
    const names = listTermColumns(term);
    return [
      {
        kind: "factor",
        names: columns.map((level) => names[level]),
        codes: gatherCodes(recoded, term.codes),
      },
    ];
  }
}

/** Each group's mean of every number and of every indicator but a category's first. */
export function computeMeanColumns(terms: readonly Term[], groups: Groups, prefix: string): NumericTerm[] {
  const ones = new Float64Array(groups.codes.length).fill(1);
  const means = divideRows(sumColumnsByGroup(terms, ones, groups), sumByGroup(ones, groups));
  const names = terms.flatMap(listTermColumns);
  const width = computeColumnOffsets(terms)[terms.length];
  const columns = names.map((name, column) => {
    const values = new Float64Array(groups.count);
    for (let group = 0; group < groups.count; group++) values[group] = means[group * width + column];
    return { name: prefix + name, values };
  });
  const free = findFreeColumns(terms, (column) => columns[column].values.some((mean) => mean > 0));
  return free.columns.map((column) => columns[column]);
}
