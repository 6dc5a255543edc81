// How wide text is in a plot.

import { parts, visible } from "./words.js";

export const FONT = "'Helvetica Neue', Helvetica, Arial, 'Liberation Sans', sans-serif";
export const FONT_SIZE = 13;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `${FONT_SIZE}px ${FONT}`;

export function textWidth(phrase, size = FONT_SIZE) {
  const widths = parts(phrase).map((part) =>
    ruler.measureText(visible(part.raised ?? part)).width * (part.raised ? 0.75 : 1));
  return (widths.reduce((a, b) => a + b, 0) * size) / FONT_SIZE;
}

// Cuts the middle out, as long names tend to differ at their ends.
export function shortened(text, width, size = FONT_SIZE) {
  const letters = [...text];
  let result = text;
  for (let kept = Math.min(letters.length - 1, 120); kept > 2; kept--) {
    if (textWidth(result, size) <= width) break;
    result = [...letters.slice(0, (kept + 1) >> 1), "…", ...letters.slice(-(kept >> 1))].join("");
  }
  return result;
}
