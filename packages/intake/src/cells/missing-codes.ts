export interface MissingCodeContext {
  /** Declared by the user. */
  readonly missingCodes?: readonly string[];
  /** Published ratings also hide small groups behind bounds, such as `<10`. */
  readonly isRatings?: boolean;
}

const SYMBOLS = /^(?:\*+|[-–—]+|[#?^~+†‡]{1,3})$/;
/** A closed list: any other word may be a misplaced name, or a real score such as LOSS, the lowest obtainable. */
const ABBREVIATIONS =
  /^(?:a|ab|abs|alt|cs|dna|dnt|ds|e|ex|exm|i|inc|inv|lep|m|me|med|nd|ne|nr|ns|nt|nv|pr|ps|ref|s|sup|w|wd|x)$/i;
const PHRASES =
  /^(?:absent|exempt(?:ed|ion)?|excused|medical(?:ly)?(?: (?:exempt(?:ion)?|excused?|emergency))?|(?:parent(?:al)? )?refus(?:al|ed)|opt(?:ed)?[ -]?out|incomplete|invalid(?:ated)?|void(?:ed)?|withdr(?:awn|ew)|missing|none|suppressed|redacted|masked|insufficient data|no (?:score|data)|(?:not|did not) (?:test(?:ed)?|attempt(?:ed)?|score[d]?|enrolled|available|reported|rated))$/i;
const BOUND = /^(?:n ?)?(?:[<>]=?|[≤≥]) ?\d+%?$/i;

export function isDeclaredCode(text: string, codes: readonly string[] = []): boolean {
  return codes.some((code) => code.trim().toLowerCase() === text.toLowerCase());
}

/** Whether `text`, in a column of scores or ratings, says that there is no value. */
export function isMissingCode(text: string, { missingCodes, isRatings }: MissingCodeContext): boolean {
  if (isDeclaredCode(text, missingCodes)) return true;
  if (/^-?\d/.test(text)) return false;
  return (
    SYMBOLS.test(text) || ABBREVIATIONS.test(text) || PHRASES.test(text) || (!!isRatings && BOUND.test(text))
  );
}
