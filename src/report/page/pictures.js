// Rows as pictures: the closest pairs, the most suspect labels, and leaks into the test set.

import { aligned, joined, lines, parts } from "./words.js";
import { nameOf } from "./results.js";
import { svg } from "./dom.js";
import { figure } from "./figure.js";
import { shortened } from "./text_width.js";
import { bitmap, canvas, FAINT, label, mark, MUTED } from "./plot.js";

const MOST_PICTURED_ITEMS = 100;
const [LEAST_SIDE, MOST_SIDE, GAP_IN_ITEM, GAP_BETWEEN_ITEMS, TEXT_LINE] = [64, 94, 4, 18, 15];

// The closest pairs tend to be the faintest rows, which a projector would show as black.
function areDim(bytes) {
  let sum = 0;
  for (let i = 0; i < bytes.length; i++) sum += bytes.charCodeAt(i);
  return sum < 48 * bytes.length;
}

// An item is {heading, rows: [{texts, file}]}, and `paint(item, row, place)` gives a picture.
function drawGallery(items, [rows, columns], paint, width) {
  const inItem = items[0].rows.length;
  const itemWidth = (side) => inItem * (side + GAP_IN_ITEM) - GAP_IN_ITEM;
  const fitting = (side) => Math.floor((width + GAP_BETWEEN_ITEMS) / (itemWidth(side) + GAP_BETWEEN_ITEMS));
  const inLine = Math.max(1, fitting(MOST_SIDE), Math.min(4 / inItem, fitting(inItem > 1 ? LEAST_SIDE : 90)));
  const pitch = (width + GAP_BETWEEN_ITEMS) / inLine;
  const side = Math.min(MOST_SIDE, (pitch - GAP_BETWEEN_ITEMS + GAP_IN_ITEM) / inItem - GAP_IN_ITEM);
  const zoom = side / Math.max(rows, columns);
  const size = { width: columns * zoom, height: rows * zoom };
  const lineHeight = size.height + 40 + TEXT_LINE * items[0].rows[0].texts.length;
  const picture = ({ texts, file }, i, which, x, y) => {
    const place = { x: x + (side - size.width) / 2, y, ...size };
    return mark({ hint: joined([...texts, file], ", ") }, paint(i, which, place),
      svg("rect", { ...place, fill: "none", stroke: FAINT }),
      texts.map((text, line) => label(x + side / 2, y + size.height + 12 + TEXT_LINE * line,
        shortened(text, side + (inItem > 1 ? 0 : 12), 11),
        { anchor: "middle", size: 11, colour: line === texts.length - 1 ? MUTED : undefined })));
  };
  const drawing = canvas(width, Math.ceil(items.length / inLine) * lineHeight - 10, items.map((item, i) => {
    const [x, y] = [(i % inLine) * pitch, Math.floor(i / inLine) * lineHeight];
    const centre = x + itemWidth(side) / 2;
    return [label(centre, y + 9, item.heading, { anchor: "middle", size: 12, colour: MUTED }),
      item.rows.map((row, which) => picture(row, i, which, x + which * (side + GAP_IN_ITEM), y + 21))];
  }));
  return Object.assign(drawing, { marksInALine: inLine * inItem });
}

// The table and its pictures share a key. The pictures' last axes are height, width and channel.
function gallery(task, key, title, caption, itemOf) {
  const { shape, base64 } = task.pictures?.[key] ?? {};
  const items = lines(task[key]).slice(0, Math.min(shape?.[0], MOST_PICTURED_ITEMS)).map(itemOf);
  if (!base64 || items.length === 0) return null;
  const [rows, columns, channels] = shape.slice(-3);
  const inItem = items[0].rows.length;
  const bytes = atob(base64);
  const dim = areDim(bytes);
  const shade = (value) => (dim ? 255 * (value / 255) ** 0.6 : value);
  const paint = (item, which, place) => bitmap(rows, columns, (row, column) => {
    const start = (((inItem * item + which) * rows + row) * columns + column) * channels;
    return [0, 1, 2].map((c) => shade(bytes.charCodeAt(start + (channels < 3 ? 0 : c))));
  }, place);
  return figure({
    title, owner: nameOf(task), wide: true,
    caption: [caption, " Rows count from 0.", dim && " Dark greys are brightened."],
  }, (width) => drawGallery(items, [rows, columns], paint, width));
}

const pictured = (file, ...texts) => ({ file, texts: parts(texts).map(String) });

export const pairsFigure = (task) => gallery(task, "closest_pairs", "Closest pairs with different labels",
  "Look for wrong labels and near copies.", (line) => ({
    heading: ["distance ", aligned(line.distance)],
    rows: ["a", "b"].map((side) =>
      pictured(line[`name_${side}`], line[`label_${side}`], `row ${line[`row_${side}`]}`)),
  }));

export const suspectsFigure = (task) => gallery(task, "suspects", "Most suspect labels",
  "Each row’s label and, after the arrow, the program’s guess from its neighbours.", (line) => ({
    heading: `suspicion ${line.suspicion.toFixed(2)}`,
    rows: [pictured(line.name, line.label, `→ ${line.suggested_label}`, `row ${line.row}`)],
  }));

export const leaksFigure = (task) => gallery(task, "leaks", "Leaks into the test set",
  "Each test row beside its nearest training row.", (line) => ({
    heading: line.distance === 0 ? "exact copy" : ["distance ", aligned(line.distance)],
    rows: [pictured(line.test_name, line.test_label, `test ${line.test_row}`),
      pictured(line.name, line.label, `train ${line.row}`)],
  }));
