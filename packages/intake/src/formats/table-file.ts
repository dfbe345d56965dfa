export const FILE_FORMATS = ["csv", "xlsx", "parquet"] as const;

/** The number of leading rows searched for the header. */
export const HEAD_ROWS = 100;

export type Codes = Uint8Array | Uint16Array | Int32Array;

/** Cells as they stand in the file. A text may have more than one code, and a code no row. */
export interface RawColumn {
  readonly codes: Codes;
  readonly texts: readonly string[];
}

/** A contiguous range of a file's rows, without the empty ones. */
export interface RawBlock {
  readonly line: Uint32Array;
  /** In the order of `ReadRequest.columns`. */
  readonly columns: readonly RawColumn[];
}

export interface HeadRow {
  readonly line: number;
  /** Trimmed. */
  readonly cells: readonly string[];
}

export interface FileOnDisk {
  readonly path: string;
  /** What messages call the file. */
  readonly name: string;
  readonly bytes: number;
  /** The bytes of an archive's member, which are read in place of `path`. */
  readonly content?: Uint8Array;
}

export interface ReadRequest {
  readonly header: HeadRow;
  /** Positions in the header. No other column is kept. */
  readonly columns: readonly number[];
  readonly onProgress?: (fraction: number) => void;
}

/** A table in any format. */
export interface TableFile extends FileOnDisk {
  readonly format: (typeof FILE_FORMATS)[number];
  readonly delimiter?: string;
  readonly sheet?: string;
  /** The first rows that hold anything. The header is among them. */
  readonly head: readonly HeadRow[];
  /** Reads the rows below the header. */
  read(request: ReadRequest): Promise<RawBlock[]>;
}

export function isBlank(cell: string): boolean {
  return cell.trim() === "";
}
