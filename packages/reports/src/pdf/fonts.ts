import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { create, type Font } from "fontkit";
import { LRUCache } from "lru-cache";

const FONT_FILES = {
  regular: "dejavu-fonts-ttf/ttf/DejaVuSans.ttf",
  bold: "dejavu-fonts-ttf/ttf/DejaVuSans-Bold.ttf",
  // It covers the Basic Multilingual Plane, and is loaded only for a character that DejaVu lacks.
  fallback: "@fontsource/unifont/files/unifont-latin-400-normal.woff",
};

export type FontName = keyof typeof FONT_FILES;

/** Text that one font draws in one direction. */
export interface TextRun {
  readonly text: string;
  readonly fontName: FontName;
  readonly isRightToLeft: boolean;
}

const MAX_CACHED_LAYOUTS = 5000;
const RIGHT_TO_LEFT_PHRASE = /([\u0590-\u06ff]+(?: +[\u0590-\u06ff]+)*)/;
const fonts = new Map<FontName, Font>();

/** Loads a font once per process. Shaping dominates a PDF's CPU time, so its results are cached across documents. */
export function loadFont(name: FontName): Font {
  return fonts.getOrInsertComputed(name, () => {
    const font = create(readFileSync(fileURLToPath(import.meta.resolve(FONT_FILES[name])))) as Font;
    const shapeText = font.layout.bind(font);
    // Ligatures are off, so that a digest or a name can be copied and searched for.
    const layouts = new LRUCache<string, ReturnType<Font["layout"]>>({
      max: MAX_CACHED_LAYOUTS,
      memoMethod: (text) => shapeText(text, { liga: false }),
    });
    font.layout = (text: string) => {
      const run = layouts.memo(text);
      // PDFKit scales `positions` in place.
      const positions = run.positions.map((position) => ({ ...position }));
      return Object.assign(Object.create(Object.getPrototypeOf(run) as object) as typeof run, run, {
        positions,
      });
    };
    return font;
  });
}

/** Splits `text` by font and direction. A character that no font has is written as its code point. */
export function splitTextRuns(text: string, preferred: FontName): TextRun[] {
  if (/^[ -~]*$/.test(text)) return [{ text, fontName: preferred, isRightToLeft: false }];
  return text.split(RIGHT_TO_LEFT_PHRASE).flatMap((phrase, index) => {
    const runs: { text: string; fontName: FontName; isRightToLeft: boolean }[] = [];
    for (const character of phrase) {
      const codePoint = character.codePointAt(0) ?? 0;
      const found = [preferred, "regular" as const, "fallback" as const].find((name) =>
        loadFont(name).hasGlyphForCodePoint(codePoint),
      );
      const printed = found ? character : `[U+${codePoint.toString(16).toUpperCase()}]`;
      const [fontName, last] = [found ?? preferred, runs.at(-1)];
      if (last?.fontName === fontName) last.text += printed;
      else runs.push({ text: printed, fontName, isRightToLeft: index % 2 === 1 });
    }
    return index % 2 === 1 ? runs.toReversed() : runs;
  });
}
