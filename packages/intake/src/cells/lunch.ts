import { CellError, type CellParser, normaliseIdentifier } from "./cell.ts";
import { FLAGS, stripCaption } from "./labels.ts";
import { isDeclaredCode } from "./missing-codes.ts";

const ELIGIBLE =
  /^(?:r|fr|frl|frpl|frpm|dc|ed|lowincome|economicallydisadvantaged|direct(?:ly)?cert(?:ified|ification)?|eligible|(?:eligiblefor)?(?:free|reduced|free(?:or|and)?reduced)(?:price)?(?:lunch|meals?)?(?:eligible)?)$/;
const NOT_ELIGIBLE =
  /^(?:p|none|neither|denied|standard|ineligible|(?:paid|pay|full(?:pay|price)?)(?:lunch|meals?)?|(?:not|non)(?:eligible.*|free.*|frp?l|economicallydisadvantaged|lowincome))$/;
const UNKNOWN = /^(?:u|unk|unknown|notreported|missing)$/;
const UNDECLARED = new CellError(
  "is not a known lunch status. Give each value that means free or reduced-price lunch (--lunch-code).",
);

function simplifyStatus(text: string): string {
  return (
    normaliseIdentifier(stripCaption(text).replace(/^(\d)[.,]0$/, "$1")) + (/^-\d/.test(text) ? "-" : "")
  );
}

/** Gives "yes" for free or reduced-price lunch. If `declaredCodes` has any, they alone mean "yes". */
export function createLunchParser(
  texts: readonly string[],
  declaredCodes: readonly string[] = [],
): CellParser {
  const values = new Set(texts.map(simplifyStatus));
  // F is "false" only beside a word for "true", and where no other code grades the subsidy.
  const isFalse =
    ["t", "true", "y", "yes"].some((word) => values.has(word)) && !values.has("r") && !values.has("p");
  // 0, 1 and 2 are none, reduced and free. With no 0, or with a 3, the numbering is a local one.
  const isGraded = values.has("0") && !values.has("3");
  return (text) => {
    const value = simplifyStatus(text);
    if (isDeclaredCode(text, declaredCodes) || isDeclaredCode(value, declaredCodes)) return "yes";
    if (UNKNOWN.test(value)) return null;
    if (declaredCodes.length > 0) return "no";
    if (value === "f") return isFalse ? "no" : "yes";
    if (ELIGIBLE.test(value) || (value === "2" && isGraded)) return "yes";
    if (NOT_ELIGIBLE.test(value)) return "no";
    return FLAGS.get(value) ?? UNDECLARED;
  };
}
