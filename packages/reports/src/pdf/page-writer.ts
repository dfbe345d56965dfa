import { buffer } from "node:stream/consumers";
import PDFDocument from "pdfkit";
import { INK } from "../colours.ts";
import { type FontName, loadFont, splitTextRuns, type TextRun } from "./fonts.ts";

export interface TextStyle {
  readonly size: number;
  readonly font?: FontName;
  readonly colour?: string;
}

// US Letter, in points.
export const MARGIN = 48;
export const CONTENT_WIDTH = 612 - 2 * MARGIN;
const CONTENT_BOTTOM = 792 - 62;
export const LINE_SPACING = 1.35;

const BODY: TextStyle = { size: 9 };
export const SMALL: TextStyle = { size: 7.5, colour: "#4d595f" };
export const STRONG: TextStyle = { size: 9, font: "bold" };
export const HEADING: TextStyle = { size: 13, font: "bold" };

const GRAPHEMES = new Intl.Segmenter("en");

/** Flows text down the pages of one PDF. It wraps lines itself, since PDFKit cannot change font within a word. */
export class PageWriter {
  readonly pdf: PDFKit.PDFDocument;
  /** The top of the next line. */
  y = MARGIN;

  constructor(title: string) {
    // An empty `font` skips loading Helvetica.
    this.pdf = new PDFDocument({
      size: "LETTER",
      font: "",
      lang: "en-US",
      bufferPages: true,
      displayTitle: true,
      info: { Title: title, Creator: "Chalkline" },
    });
  }

  /** Starts a page unless `height` fits on this one, and returns whether it did. */
  ensureSpace(height: number): boolean {
    if (this.y + height <= CONTENT_BOTTOM) return false;
    this.pdf.addPage();
    this.y = MARGIN;
    return true;
  }

  measureText(text: string, style: TextStyle): number {
    return splitTextRuns(text, style.font ?? "regular").reduce(
      (width, run) => width + this.measureRun(run, style),
      0,
    );
  }

  /** Breaks `text` at spaces, and within a word that is wider than `width`. Control characters become spaces. */
  wrapText(text: string, style: TextStyle, width: number): string[] {
    const lines = [""];
    let lineWidth = 0;
    for (const word of text
      .normalize()
      .replace(/\p{Cc}+/gu, " ")
      .split(/(?<= )/)) {
      const parts =
        this.measureText(word, style) > width
          ? Array.from(GRAPHEMES.segment(word), ({ segment }) => segment)
          : [word];
      for (const part of parts) {
        const partWidth = this.measureText(part, style);
        if (lineWidth > 0 && lineWidth + partWidth > width) {
          lines.push("");
          lineWidth = 0;
        }
        lines[lines.length - 1] += part;
        lineWidth += partWidth;
      }
    }
    return lines.map((line) => line.trimEnd());
  }

  drawLine(text: string, style: TextStyle, x: number, top: number): void {
    this.pdf.fillColor(style.colour ?? INK);
    for (const run of splitTextRuns(text, style.font ?? "regular")) {
      const width = this.measureRun(run, style);
      this.pdf.text(run.text, x, top + style.size, {
        ...getShapingOptions(run),
        lineBreak: false,
        baseline: "alphabetic",
      });
      x += width;
    }
  }

  writeParagraph(text: string, style: TextStyle = BODY): void {
    for (const line of this.wrapText(text, style, CONTENT_WIDTH)) {
      this.ensureSpace(style.size * LINE_SPACING);
      this.drawLine(line, style, MARGIN, this.y);
      this.y += style.size * LINE_SPACING;
    }
    this.y += 3;
  }

  /** Keeps `followingHeight` points on the same page. */
  writeHeading(text: string, style: TextStyle = HEADING, followingHeight = 90): void {
    if (!this.ensureSpace(style.size * 2 + followingHeight)) this.y += style.size * 0.8;
    this.writeParagraph(text, style);
  }

  /** Ends the document, with `footer` and the page number on each page. */
  finish(footer: string): Promise<Buffer> {
    const { count } = this.pdf.bufferedPageRange();
    const lines = this.wrapText(footer, SMALL, CONTENT_WIDTH - 70).slice(0, 3);
    for (let index = 0; index < count; index++) {
      this.pdf.switchToPage(index);
      const [number, top] = [`Page ${index + 1} of ${count}`, CONTENT_BOTTOM + 14];
      lines.forEach((line, row) => this.drawLine(line, SMALL, MARGIN, top + row * 10));
      this.drawLine(number, SMALL, MARGIN + CONTENT_WIDTH - this.measureText(number, SMALL), top);
    }
    this.pdf.end();
    return buffer(this.pdf);
  }

  /** Also selects the run's font. */
  private measureRun(run: TextRun, { size }: TextStyle): number {
    // PDFKit accepts a fontkit font, which its type definitions omit.
    this.pdf.font(loadFont(run.fontName) as unknown as Buffer, size);
    return this.pdf.widthOfString(run.text, getShapingOptions(run));
  }
}

/** Without `features`, PDFKit shapes word by word, which would order right-to-left words from the left. */
function getShapingOptions({ isRightToLeft }: TextRun): PDFKit.Mixins.TextOptions {
  return isRightToLeft ? { features: [] } : {};
}
