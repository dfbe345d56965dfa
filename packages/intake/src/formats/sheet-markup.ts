import { posix } from "node:path";
import { strFromU8 } from "fflate";
// @ts-expect-error -- saxen ships no type declarations
import { Parser } from "saxen";

// What the workbook reader drops: number formats, merged ranges, error values and formulas with no result.

type Attributes = Readonly<Partial<Record<string, string>>>;
export type WorkbookParts = Readonly<Partial<Record<string, Uint8Array>>>;

interface SaxParser {
  on(
    event: "openTag",
    handle: (name: string, getAttributes: () => Attributes, decode: (text: string) => string) => void,
  ): void;
  on(event: "closeTag" | "text", handle: (text: string) => void): void;
  parse(xml: string): void;
}

interface XmlHandlers {
  readonly onOpen: (name: string, getAttribute: (name: string) => string | undefined) => void;
  readonly onClose?: (name: string) => void;
  readonly onText?: (text: string) => void;
}

/** `line` counts from 1, and `column` from 0. */
export interface CellAddress {
  readonly line: number;
  readonly column: number;
}

export interface SheetMarkup {
  /** Cells with an error value or, where `error` is null, with a formula that was never calculated. */
  readonly invalidCells: (CellAddress & { readonly error: string | null })[];
  readonly mergedRanges: { readonly first: CellAddress; readonly last: CellAddress }[];
}

/** Formats such as `0000`, `"T"000` and `000\-00\-0000`, which make a whole number an id. */
const ID_FORMAT = /^(?:"[A-Za-z][^"0]*"|\\[A-Za-z]|0(?=[0\\"-]))(?:0|\\?-|\\[^0]|"[^"0]*")*0$/;

export function parseColumnLetters(letters: string): number {
  let number = 0;
  for (let i = 0; i < letters.length; i++)
    number = 26 * number + letters.charCodeAt(i) - "A".charCodeAt(0) + 1;
  return number;
}

function parseAddress(address: string): CellAddress {
  const [, letters = "", digits] = /^\$?([A-Z]+)\$?(\d+)$/.exec(address) ?? [];
  return { line: Number(digits), column: parseColumnLetters(letters) - 1 };
}

/** Passes element and attribute names without their namespace prefixes. */
function parseXml(bytes: Uint8Array | undefined, { onOpen, onClose, onText }: XmlHandlers): void {
  if (bytes === undefined) return;
  const stripPrefix = (name: string): string => name.slice(name.indexOf(":") + 1);
  const parser = new (Parser as new () => SaxParser)();
  parser.on("openTag", (name, getAttributes, decode) =>
    onOpen(stripPrefix(name), (key) => {
      const attributes = getAttributes();
      const value =
        attributes[key] ?? Object.entries(attributes).find(([other]) => other.endsWith(`:${key}`))?.[1];
      return value && decode(value);
    }),
  );
  if (onClose) parser.on("closeTag", (name) => onClose(stripPrefix(name)));
  if (onText) parser.on("text", onText);
  parser.parse(strFromU8(bytes));
}

/** The paths of the sheet's part and of the styles. */
function findPartPaths(parts: WorkbookParts, sheet: string): { sheetPath?: string; stylesPath?: string } {
  let relationshipId: string | undefined;
  parseXml(parts["xl/workbook.xml"], {
    onOpen(name, getAttribute) {
      if (name === "sheet" && getAttribute("name") === sheet) relationshipId = getAttribute("id");
    },
  });
  const paths: { sheetPath?: string; stylesPath?: string } = {};
  parseXml(parts["xl/_rels/workbook.xml.rels"], {
    onOpen(name, getAttribute) {
      if (name !== "Relationship") return;
      const path = posix.resolve("/xl", getAttribute("Target") ?? "").slice(1);
      if (getAttribute("Id") === relationshipId) paths.sheetPath = path;
      if (getAttribute("Type")?.endsWith("/styles")) paths.stylesPath = path;
    },
  });
  return paths;
}

/** By style index: the style's number format if it is an `ID_FORMAT`, without its quotes and escapes. */
function readIdFormats(styles: Uint8Array | undefined): (string | undefined)[] {
  const formatsById = new Map<string | undefined, string>();
  const formats: (string | undefined)[] = [];
  let section = "";
  parseXml(styles, {
    onOpen(name, getAttribute) {
      if (["numFmts", "cellStyleXfs", "cellXfs", "dxfs"].includes(name)) section = name;
      if (name === "xf" && section === "cellXfs") formats.push(formatsById.get(getAttribute("numFmtId")));
      if (name !== "numFmt" || section !== "numFmts") return;
      const code = (getAttribute("formatCode") ?? "").split(";")[0].replace(/^\[\$-\w+\]|_.$/g, "");
      if (ID_FORMAT.test(code)) formatsById.set(getAttribute("numFmtId"), code.replace(/["\\]/g, ""));
    },
  });
  return formats;
}

/** Fills the zeros of `format` from the right. The first one takes any surplus digits. */
export function applyIdFormat(format: string, value: number): string {
  const width = format.split("0").length - 1;
  const digits = String(value).padStart(width, "0");
  let offset = 0;
  return format.replaceAll("0", () =>
    digits.slice(offset, (offset += offset === 0 ? digits.length - width + 1 : 1)),
  );
}

/** Calls `onIdFormat` for each cell that has an id's number format, which `applyIdFormat` takes. */
export function readSheetMarkup(
  parts: WorkbookParts,
  sheet: string,
  onIdFormat: (address: CellAddress, format: string) => void,
): SheetMarkup {
  const { sheetPath = "", stylesPath = "" } = findPartPaths(parts, sheet);
  if (parts[sheetPath] === undefined)
    throw new Error("The workbook's relationships name no part for the sheet");
  const formats = readIdFormats(parts[stylesPath]);
  const markup: SheetMarkup = { invalidCells: [], mergedRanges: [] };
  let address: CellAddress = { line: 0, column: -1 };
  let cell = { type: "", value: "", hasFormula: false, hasValueElement: false };
  let element = "";
  parseXml(parts[sheetPath], {
    onOpen(name, getAttribute) {
      element = name;
      if (name === "row") address = { line: Number(getAttribute("r") ?? address.line + 1), column: -1 };
      else if (name === "f") cell.hasFormula = true;
      else if (name === "v") cell.hasValueElement = true;
      else if (name === "mergeCell") {
        const [first, last = first] = (getAttribute("ref") ?? "").split(":").map(parseAddress);
        markup.mergedRanges.push({ first, last });
      } else if (name === "c") {
        const reference = getAttribute("r");
        address = reference ? parseAddress(reference) : { ...address, column: address.column + 1 };
        cell = { type: getAttribute("t") ?? "n", value: "", hasFormula: false, hasValueElement: false };
        const format = formats[Number(getAttribute("s") ?? 0)];
        if (format !== undefined) onIdFormat(address, format);
      }
    },
    onText(text) {
      if (element === "v" || element === "t") cell.value += text;
    },
    onClose(name) {
      element = "";
      if (name !== "c") return;
      // A text formula may well give an empty text.
      const hasResult = cell.value !== "" || (cell.type === "str" && cell.hasValueElement);
      if (cell.type === "e") markup.invalidCells.push({ ...address, error: cell.value });
      else if (cell.hasFormula && !hasResult) markup.invalidCells.push({ ...address, error: null });
    },
  });
  return markup;
}
