import { computeHalfRange, EXPECTED_GROWTH, type Interval } from "../charts/geometry.ts";
import { INK, MUTED } from "../colours.ts";
import { formatInterval, formatSigned } from "../format.ts";
import {
  CONTENT_WIDTH,
  LINE_SPACING,
  MARGIN,
  type PageWriter,
  SMALL,
  type TextStyle,
} from "./page-writer.ts";

interface Result extends Interval {
  readonly level: string;
  readonly colour: string;
  readonly sampleSize: string;
}

export interface TableRow {
  readonly label: string;
  /** A string is the reason that the row has no result. */
  readonly result: Result | string;
}

/** What a table's values are, and the axis that charts them. */
export interface TableScale {
  readonly valueHeader: string;
  readonly levelHeader: string;
  readonly reference: { readonly value: number; readonly label: string };
  readonly formatValue: (value: number) => string;
  readonly formatTick: (value: number) => string;
  readonly getHalfRange: (intervals: readonly Interval[]) => number;
}

const GROWTH_SCALE: TableScale = {
  valueHeader: "Growth",
  levelHeader: "Level",
  reference: EXPECTED_GROWTH,
  formatValue: (value) => formatSigned(value),
  formatTick: (value) => formatSigned(value, 1),
  getHalfRange: (intervals) => Math.ceil(10 * computeHalfRange(intervals, EXPECTED_GROWTH.value)) / 10,
};

interface Axis extends TableScale {
  readonly halfRange: number;
}

const CELL: TextStyle = { size: 7.5 };
const COLUMN_WIDTHS = [136, 36, 82, 72, 70];
const TEXT_WIDTH = COLUMN_WIDTHS.reduce((total, width) => total + width);
const CHART_RADIUS = (CONTENT_WIDTH - TEXT_WIDTH) / 2 - 4;
const CHART_CENTRE = MARGIN + CONTENT_WIDTH - CHART_RADIUS - 4;
const LINE_HEIGHT = CELL.size * LINE_SPACING;
const ROW_PADDING = 2.5;

function drawCells(writer: PageWriter, cells: readonly string[][], style: TextStyle): void {
  let x = MARGIN;
  cells.forEach((lines, column) => {
    lines.forEach((line, row) => writer.drawLine(line, style, x, writer.y + ROW_PADDING + row * LINE_HEIGHT));
    x += COLUMN_WIDTHS[column];
  });
}

function endRow(writer: PageWriter, height: number, colour: string): void {
  writer.y += height;
  writer.pdf
    .moveTo(MARGIN, writer.y)
    .lineTo(MARGIN + CONTENT_WIDTH, writer.y)
    .lineWidth(0.4)
    .stroke(colour);
}

function writeHeader(writer: PageWriter, labelHeader: string, axis: Axis): void {
  const { reference, halfRange, formatTick } = axis;
  const headers = [labelHeader, axis.valueHeader, "Likely range (95%)", axis.levelHeader, "Based on"];
  drawCells(
    writer,
    headers.map((header) => [header]),
    SMALL,
  );
  const ticks = [
    formatTick(reference.value - halfRange),
    reference.label,
    formatTick(reference.value + halfRange),
  ];
  ticks.forEach((label, index) => {
    const x = CHART_CENTRE + (index - 1) * CHART_RADIUS - (index / 2) * writer.measureText(label, SMALL);
    writer.drawLine(label, SMALL, x, writer.y + ROW_PADDING);
  });
  endRow(writer, LINE_HEIGHT + 2 * ROW_PADDING, INK);
}

function drawInterval(
  { pdf, y }: PageWriter,
  result: Result,
  { reference, halfRange }: Axis,
  height: number,
): void {
  const { value, lower, upper, colour } = result;
  const toX = (point: number): number =>
    CHART_CENTRE + (CHART_RADIUS * (point - reference.value)) / halfRange;
  const middle = y + height / 2;
  pdf
    .moveTo(CHART_CENTRE, y)
    .lineTo(CHART_CENTRE, y + height)
    .lineWidth(0.5)
    .stroke(MUTED);
  pdf
    .moveTo(toX(lower ?? value), middle)
    .lineTo(toX(upper ?? value), middle)
    .lineWidth(1.5)
    .stroke(colour);
  pdf.circle(toX(value), middle, 2.8).fill(colour);
}

/** A table whose last column charts each row as a dot within its interval. The header repeats on each page. */
export function writeIntervalTable(
  writer: PageWriter,
  labelHeader: string,
  rows: readonly TableRow[],
  scale = GROWTH_SCALE,
): void {
  const results = rows.flatMap(({ result }) => (typeof result === "string" ? [] : result));
  const axis = { ...scale, halfRange: scale.getHalfRange(results) };
  writer.ensureSpace(4 * LINE_HEIGHT);
  writeHeader(writer, labelHeader, axis);
  for (const { label, result } of rows) {
    const values =
      typeof result === "string"
        ? [writer.wrapText(result, CELL, CONTENT_WIDTH - COLUMN_WIDTHS[0])]
        : [
            scale.formatValue(result.value),
            formatInterval(result.lower, result.upper, scale.formatValue),
            result.level,
            result.sampleSize,
          ].map((text, column) => writer.wrapText(text, CELL, COLUMN_WIDTHS[column + 1] - 2));
    const cells = [writer.wrapText(label, CELL, COLUMN_WIDTHS[0] - 4), ...values];
    const height = Math.max(...cells.map(({ length }) => length)) * LINE_HEIGHT + 2 * ROW_PADDING;
    if (writer.ensureSpace(height)) writeHeader(writer, labelHeader, axis);
    drawCells(writer, cells, CELL);
    if (typeof result !== "string") drawInterval(writer, result, axis, height);
    endRow(writer, height, "#d9dee0");
  }
  writer.y += 5;
}
