import type { Panel, SourcedRows } from "./panel.ts";

/** Where a row came from. */
export interface SourceLine {
  readonly file: string;
  readonly line: number;
}

export function getSourceLine({ files }: Panel, table: SourcedRows, row: number): SourceLine {
  return { file: files[table.file[row]], line: table.line[row] };
}
