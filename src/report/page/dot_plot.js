// Named values on one axis. A row is {name, at, low, high, words, style, hint, link}; any of its
// numbers may be missing. Many rows are set in columns side by side, each on its own scale.

import { isNumber, most } from "./words.js";
import { FULL_WIDTH, HALF_WIDTH, svg } from "./dom.js";
import { FONT_SIZE, shortened, textWidth } from "./text_width.js";
import { linearScale, placer } from "./scales.js";
import {
  canvas, frame, horizontalAxis, INK, label, legend, marker, MUTED, rule, RULE, tooltip,
} from "./plot.js";

export const MOST_ROWS_IN_ONE_COLUMN = 44;

const rowValues = (row) => [row.at, row.low, row.high].filter(Number.isFinite);

function dotRow(row, y, column) {
  const { start, left, right, end, place, size, pitch } = column;
  const clamped = (value) => Math.max(left, place(value));
  const ranged = isNumber(row.low) && Number.isFinite(row.high);
  const placed = Number.isFinite(row.at);
  const thickness = Math.min(12, 0.55 * pitch);
  const band = ranged && {
    x: clamped(row.low) - 1, width: clamped(row.high) - clamped(row.low) + 2,
    y: y - thickness / 2, height: thickness, rx: 2,
  };
  const name = shortened(row.name, left - start - 10, size);
  return svg("g", { class: "row", click: row.link, cursor: row.link && "pointer" },
    tooltip([row.name, ": ", row.words, row.hint]),
    svg("rect", { x: start, y: y - pitch / 2, width: end - start, height: pitch, "fill-opacity": 0 }),
    label(left - 10, y, name, { anchor: "end", size, colour: placed || ranged ? INK : MUTED }),
    (placed || ranged) && rule(left, y, right, y, RULE, { "stroke-dasharray": "1 4", opacity: 0.7 }),
    ranged && svg("rect", { ...band, fill: row.style.colour, opacity: placed ? 0.3 : 0.85 }),
    placed && marker(place(row.at), y, row.style, Math.min(5.5, 0.28 * pitch)),
    label(right + 12, y, row.words, { size, colour: placed || ranged ? INK : MUTED }));
}

export function dotPlot({ rows, scaleOf, title, entries = [], width = HALF_WIDTH, room = 26 }) {
  if (rows.length === 0) return null;
  const crowded = rows.length > MOST_ROWS_IN_ONE_COLUMN;
  const columns = crowded && width > HALF_WIDTH ? 2 : 1;
  const perColumn = Math.ceil(rows.length / columns);
  const [size, pitch] = crowded ? [11, 15] : [FONT_SIZE, rows.length > 24 ? 20 : room];
  const columnWidth = width / columns;
  const nameWidth = Math.min(0.33 * columnWidth, most(rows.map((r) => textWidth(r.name, size)))) + 14;
  const wordsWidth = most(rows.map((row) => textWidth(row.words, size))) + (columns > 1 ? 26 : 16);
  const count = Math.max(5, Math.round((columnWidth - nameWidth - wordsWidth) / 65));
  const key = legend(entries, columns > 1 ? 0 : nameWidth, width);
  const top = key.height + (crowded ? 24 : 4);
  const bottom = top + perColumn * pitch + 8;
  return canvas(width, bottom + 50, key.nodes, Array.from({ length: columns }, (_, c) => {
    const [start, end] = [c * columnWidth, (c + 1) * columnWidth];
    const box = { left: start + nameWidth, right: end - wordsWidth, top, bottom, tall: crowded };
    const own = rows.slice(c * perColumn, (c + 1) * perColumn);
    const scale = scaleOf(own.flatMap(rowValues), { count });
    const place = placer(scale, box.left, box.right);
    return [horizontalAxis(scale, place, box, title), own.map((row, i) =>
      dotRow(row, top + 4 + (i + 0.5) * pitch, { ...box, start, end, place, size, pitch }))];
  }));
}

// The same rows without their names, from left to right: any number fit on one scale.
export function profilePlot({ rows, scaleOf, title, entries }) {
  const shown = rows.filter((row) => rowValues(row).length > 0);
  const plot = frame({
    x: linearScale([1, shown.length], { count: 10 }), y: scaleOf(shown.flatMap(rowValues)),
    xTitle: "Rank", yTitle: title, entries, width: FULL_WIDTH, height: 340,
  });
  const thickness = Math.min(8, Math.max(1, (0.7 * FULL_WIDTH) / shown.length));
  plot.add(shown.map((row, i) => {
    const [x, placed] = [plot.atX(i + 1), Number.isFinite(row.at)];
    return svg("g", { click: row.link, cursor: "pointer" }, tooltip([row.name, ": ", row.words]),
      isNumber(row.low) && Number.isFinite(row.high) &&
        rule(x, Math.min(plot.atY(row.low), plot.box.bottom), x, plot.atY(row.high),
          row.style.colour, { "stroke-width": thickness, opacity: placed ? 0.3 : 0.85 }),
      placed && marker(x, plot.atY(row.at), row.style, Math.max(2, 0.65 * thickness)));
  }));
  return plot.drawing;
}
