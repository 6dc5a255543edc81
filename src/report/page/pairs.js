// The closest pairs of rows with different labels, as pictures side by side.

import { aligned, joined, lines, nameOf } from "./words.js";
import { figure, FULL_WIDTH, svg } from "./dom.js";
import { shortened } from "./text_width.js";
import { bitmap, canvas, FAINT, label, MUTED, tooltip } from "./plot.js";

const PAIRS_IN_A_LINE = 5;
const MOST_PICTURED_PAIRS = 100;

// The closest pairs tend to be the faintest rows, which a projector would show as black.
function areDim(bytes) {
  let sum = 0;
  for (let i = 0; i < bytes.length; i++) sum += bytes.charCodeAt(i);
  return sum < 48 * bytes.length;
}

export function pairsFigure(task) {
  const pictures = task.pictures?.closest_pairs;
  const pairs = lines(task.closest_pairs).slice(0, MOST_PICTURED_PAIRS);
  if (pictures?.shape?.length !== 5 || !pictures.base64 || pairs.length === 0) return null;
  const [count, , rows, columns, channels] = pictures.shape;
  const bytes = atob(pictures.base64);
  const dim = areDim(bytes);
  const shade = (value) => (dim ? 255 * (value / 255) ** 0.6 : value);
  const side = 94;
  const pitch = (FULL_WIDTH - 2 * side - 4) / (PAIRS_IN_A_LINE - 1);
  const zoom = side / Math.max(rows, columns);
  const [width, height] = [columns * zoom, rows * zoom];
  const lineHeight = height + 70;

  const picture = (pair, index, which, x, y) => {
    const colourAt = (row, column) => {
      const start = (((2 * index + which) * rows + row) * columns + column) * channels;
      return [0, 1, 2].map((c) => shade(bytes.charCodeAt(start + (channels < 3 ? 0 : c))));
    };
    const [name, row, file] = ["label", "row", "name"].map((key) => pair[`${key}_${"ab"[which]}`]);
    const place = { x: x + (side - width) / 2, y, width, height };
    const centred = { anchor: "middle", size: 12 };
    return svg("g", {}, tooltip(joined([String(name), `row ${row}`, file], ", ")),
      bitmap(rows, columns, colourAt, place),
      svg("rect", { ...place, fill: "none", stroke: FAINT }),
      label(x + side / 2, y + height + 12, shortened(String(name), side, 12), centred),
      label(x + side / 2, y + height + 27, `row ${row}`, { ...centred, size: 11, colour: MUTED }));
  };

  const shown = pairs.slice(0, count);
  const drawing = canvas(FULL_WIDTH, Math.ceil(shown.length / PAIRS_IN_A_LINE) * lineHeight - 10,
    shown.map((pair, i) => {
      const [x, y] = [(i % PAIRS_IN_A_LINE) * pitch, Math.floor(i / PAIRS_IN_A_LINE) * lineHeight];
      return [label(x, y + 9, `${i + 1}`, { size: 12, weight: "bold" }),
        label(x + side + 2, y + 9, ["distance ", aligned(pair.distance)],
          { anchor: "middle", size: 12, colour: MUTED }),
        picture(pair, i, 0, x, y + 21), picture(pair, i, 1, x + side + 4, y + 21)];
    }));
  const caption = ["Look for wrong labels and near copies.", dim && " Dark greys are brightened."];
  return figure({ title: "Closest pairs with different labels", owner: nameOf(task), caption }, drawing);
}
