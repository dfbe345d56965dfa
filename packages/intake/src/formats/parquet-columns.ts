import type { FileMetaData, SchemaElement } from "hyparquet";
import { formatTypedCell, type TypedCell } from "./typed-cell.ts";

/** A single float holds every whole number below this one. */
const FLOAT_EXACT_BELOW = 2 ** 24;
/** A string of the Arrow schema that names a time zone: it follows its length, and ends with a zero byte. */
const ARROW_TIME_ZONE =
  /\0\0\0((?:Africa|America|Asia|Atlantic|Australia|Canada|Etc|Europe|Indian|Pacific|US)\/[\w/+-]+|[+-]\d\d:\d\d)(?=\0)/g;
const SCALAR_ANNOTATIONS = /^(?!JSON|BSON|INTERVAL|GEOMETRY|GEOGRAPHY|VARIANT)/;

export interface ParquetColumn {
  readonly name: string;
  readonly isScalar: boolean;
  /** The element to read the column with, so that no value is rounded. */
  readonly element: SchemaElement;
  readonly format: (value: TypedCell) => string;
}

/** The zone in which the writer showed its timestamps, if the file names exactly one. */
export function findTimeZone({ key_value_metadata: entries }: FileMetaData): string | undefined {
  const encoded = entries?.find(({ key }) => key === "ARROW:schema")?.value ?? "";
  const matches = Buffer.from(encoded, "base64").toString("latin1").matchAll(ARROW_TIME_ZONE);
  const zones = new Set(matches.map(([, zone]) => zone));
  return zones.size === 1 ? [...zones][0] : undefined;
}

export function describeColumn(element: SchemaElement, timeZone?: string): ParquetColumn {
  const { name, type, logical_type: logicalType } = element;
  const annotation = logicalType?.type ?? element.converted_type;
  const isScalar =
    !element.num_children &&
    element.repetition_type !== "REPEATED" &&
    SCALAR_ANNOTATIONS.test(annotation ?? "");
  const column = { name, isScalar, element, format: formatTypedCell };
  if (annotation === "DECIMAL") {
    const scale = logicalType?.type === "DECIMAL" ? logicalType.scale : (element.scale ?? 0);
    const unannotated = { ...element, converted_type: undefined, logical_type: undefined };
    return {
      ...column,
      element: unannotated,
      format: (value) =>
        formatDecimal(formatTypedCell(typeof value === "number" ? BigInt(value) : value), scale),
    };
  }
  if (type?.endsWith("BYTE_ARRAY") && [undefined, "ENUM"].includes(annotation))
    return { ...column, element: { ...element, converted_type: "UTF8" } };
  if (type === "FLOAT") return { ...column, format: formatFloat };
  if (logicalType?.type === "TIMESTAMP" && logicalType.isAdjustedToUTC && timeZone !== undefined)
    return { ...column, format: createZonedDateFormatter(timeZone) };
  return column;
}

/** A decimal's bytes are a big-endian two's complement integer. */
export function decodeSignedInteger(bytes: Uint8Array): bigint {
  return BigInt.asIntN(8 * bytes.length, BigInt(`0x0${Buffer.from(bytes).toString("hex")}`));
}

function formatDecimal(unscaled: string, scale: number): string {
  if (unscaled === "" || scale === 0) return unscaled;
  const digits = unscaled.replace("-", "").padStart(scale + 1, "0");
  const fraction = digits.slice(-scale).replace(/0+$/, "");
  return (unscaled.startsWith("-") ? "-" : "") + digits.slice(0, -scale) + (fraction && `.${fraction}`);
}

/** Single floats arrive as doubles with stray digits, which 0.1 and 0.9 as shares must not have. */
function formatFloat(value: TypedCell): string {
  if (typeof value !== "number") return formatTypedCell(value);
  // Scientific notation is still a number, but is rejected as an id.
  if (Math.abs(value) >= FLOAT_EXACT_BELOW) return value.toExponential();
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(7)));
}

function createZonedDateFormatter(timeZone: string): (value: TypedCell) => string {
  // This locale writes dates in ISO order.
  const formatter = new Intl.DateTimeFormat("sv-SE", { timeZone });
  const textsByTime = new Map<number, string>();
  return (value) =>
    value instanceof Date
      ? textsByTime.getOrInsertComputed(value.getTime(), () => formatter.format(value))
      : formatTypedCell(value);
}
