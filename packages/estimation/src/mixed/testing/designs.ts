import { Random } from "../../statistics/random.ts";
import {
  getRandomColumns,
  type FixedTerm,
  type Grouping,
  type MixedDesign,
  type RandomTerm,
} from "../common/design.ts";

function createGrouping(rows: number, levels: number, getLevel: (row: number) => number): Grouping {
  return { levels, codes: Int32Array.from({ length: rows }, (_, row) => getLevel(row)) };
}

function drawNormals(random: Random, count: number, mean = 0): Float64Array {
  return Float64Array.from({ length: count }, () => mean + random.drawNormal());
}

/** Adds a simulated response in which each random column has its own spread, at times zero. */
function addResponse(random: Random, design: Omit<MixedDesign, "response">): MixedDesign {
  const response = drawNormals(random, design.random[0].grouping.codes.length, 10);
  for (const term of design.random) {
    for (const { values } of getRandomColumns(term)) {
      const spread = [0, 0.4, 1.5][random.drawInteger(3)];
      const effects = drawNormals(random, term.grouping.levels);
      term.grouping.codes.forEach(
        (code, row) => (response[row] += spread * effects[code] * (values?.[row] ?? 1)),
      );
    }
  }
  return { ...design, response };
}

function createInterceptTerm(group: string, levels: Grouping): RandomTerm {
  return { group, grouping: levels };
}

function createSlopeTerm(group: string, levels: Grouping, ...values: Float64Array[]): RandomTerm {
  const columns = values.map((column, i) => ({ name: `slope ${i}`, values: column }));
  return { group, grouping: levels, columns: [{ name: "intercept" }, ...columns] };
}

function createCommonTerms(random: Random, rows: number): FixedTerm[] {
  const { codes } = createGrouping(rows, 2, (row) => (row < 3 ? row : random.drawInteger(3)) - 1);
  return [
    { kind: "intercept" },
    { kind: "numeric", name: "x", values: drawNormals(random, rows, 5) },
    { kind: "factor", names: ["f1", "f2"], codes },
  ];
}

const drawGrouping = (random: Random, rows: number, levels: number) =>
  createGrouping(rows, levels, () => random.drawInteger(levels));

/** Small simulated designs. Between them they take every code path of the engine. */
export const DESIGNS: Record<string, (random: Random) => MixedDesign> = {
  "one factor, with levels that have no rows": (random) =>
    addResponse(random, {
      fixed: createCommonTerms(random, 50),
      random: [createInterceptTerm("g", drawGrouping(random, 50, 22))],
    }),

  "nested factors, with a column for each class": (random) => {
    const classes = drawGrouping(random, 90, 24);
    const teachers = createGrouping(90, 8, (row) => classes.codes[row] % 8);
    const byClass: FixedTerm = {
      kind: "perLevel",
      name: "mean",
      grouping: classes,
      values: drawNormals(random, 24, 3),
    };
    return addResponse(random, {
      fixed: [...createCommonTerms(random, 90), byClass],
      random: [createInterceptTerm("teacher", teachers), createInterceptTerm("class", classes)],
    });
  },

  "three crossed factors": (random) =>
    addResponse(random, {
      fixed: createCommonTerms(random, 110),
      random: [30, 20, 5].map((levels) =>
        createInterceptTerm(`g${levels}`, drawGrouping(random, 110, levels)),
      ),
    }),

  "correlated slopes on crossed factors": (random) => {
    const [x, z] = [drawNormals(random, 110, 2), drawNormals(random, 110)];
    return addResponse(random, {
      fixed: createCommonTerms(random, 110),
      random: [
        createSlopeTerm("a", drawGrouping(random, 110, 9), x, z),
        createSlopeTerm("b", drawGrouping(random, 110, 12), x),
      ],
    });
  },

  "uncorrelated slopes and no intercept": (random) => {
    const groups = drawGrouping(random, 70, 10);
    const values = drawNormals(random, 70);
    return addResponse(random, {
      fixed: createCommonTerms(random, 70).slice(1),
      random: [
        createInterceptTerm("g", groups),
        { group: "g", grouping: groups, columns: [{ name: "x", values }] },
      ],
    });
  },

  "students with two or three scores, who are merged": (random) => {
    const students = createGrouping(132, 62, (row) =>
      row < 108 ? row >> 1 : 54 + Math.floor((row - 108) / 3),
    );
    const schools = createGrouping(132, 4, (row) => students.codes[row] % 4);
    const fixed: FixedTerm[] = [
      ...createCommonTerms(random, 132).slice(0, 2),
      { kind: "perLevel", name: "intake", grouping: students, values: drawNormals(random, 62) },
    ];
    return addResponse(random, {
      fixed,
      random: [createInterceptTerm("school", schools), createInterceptTerm("student", students)],
    });
  },

  "growth curves at shared times, which are merged": (random) => {
    const students = createGrouping(135, 45, (row) => Math.floor(row / 3));
    const time = Float64Array.from(students.codes, (_, row) => row % 3);
    const schools = createGrouping(135, 5, (row) => students.codes[row] % 5);
    return addResponse(random, {
      fixed: [{ kind: "intercept" }, { kind: "numeric", name: "time", values: time }],
      random: [createSlopeTerm("student", students, time), createSlopeTerm("school", schools, time)],
    });
  },

  "a wide fixed factor": (random) => {
    const names = Array.from({ length: 20 }, (_, level) => `test ${level}`);
    const tests: FixedTerm = {
      kind: "factor",
      names,
      codes: createGrouping(100, 20, (row) => row % 20).codes,
    };
    return addResponse(random, {
      fixed: [createCommonTerms(random, 100)[1], tests],
      random: [createInterceptTerm("g", drawGrouping(random, 100, 12))],
    });
  },

  "an absorbed factor": (random) =>
    addResponse(random, {
      fixed: createCommonTerms(random, 100).slice(1),
      absorbed: createGrouping(100, 7, (row) => row % 7),
      random: [createInterceptTerm("g", drawGrouping(random, 100, 15))],
    }),

  "an absorbed factor with more levels than any other": (random) =>
    addResponse(random, {
      fixed: createCommonTerms(random, 100).slice(1),
      absorbed: createGrouping(100, 25, (row) => row % 25),
      random: [createInterceptTerm("g", drawGrouping(random, 100, 8))],
    }),
};

export function simulateDesign(name: string, seed: number): MixedDesign {
  return DESIGNS[name](new Random(seed));
}
