import type { Level } from "./types.ts";

// Literal values, since a PDF has no CSS variables.

export const INK = "#18242b";
export const MUTED = "#6c787e";
export const ACCENT = "#0d6156";

/** Orange to blue reads the same with every common kind of colour blindness. */
export const LEVEL_COLOURS: Record<Level, string> = {
  WELL_BELOW: "#9c4200",
  BELOW: "#d47d1c",
  EXPECTED: MUTED,
  ABOVE: "#3f8fcb",
  WELL_ABOVE: "#14518f",
};

/** For subjects, grades and other series. They have no orange or blue, which mean levels, and differ in lightness too. */
export const SERIES_COLOURS = ["#1b7f4f", "#6a2c91", "#d6549b", "#18242b", "#8a9a1b", "#a98bd6", "#5fbf9f"];
