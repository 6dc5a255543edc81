// The closest pairs of rows with different labels, as pictures side by side.

const PAIRS_IN_A_LINE = 5;
const MOST_PICTURED_PAIRS = 100;

function pairPictures(task) {
  const pictures = task.pictures?.closest_pairs;
  const pairs = lines(task.closest_pairs).slice(0, MOST_PICTURED_PAIRS);
  if (pictures?.shape?.length !== 5 || !pictures.base64 || pairs.length === 0) return null;
  const [count, , rows, columns, channels] = pictures.shape;
  const bytes = atob(pictures.base64);
  const side = 94;
  const pitch = (FULL_WIDTH - 2 * side - 4) / (PAIRS_IN_A_LINE - 1);
  const zoom = side / Math.max(rows, columns);
  const [width, height] = [columns * zoom, rows * zoom];
  const lineHeight = height + 70;

  const picture = (pair, index, which, x, y) => {
    const colourAt = (row, column) => {
      const start = (((2 * index + which) * rows + row) * columns + column) * channels;
      return [0, 1, 2].map((c) => bytes.charCodeAt(start + (channels < 3 ? 0 : c)));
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
  return canvas(FULL_WIDTH, Math.ceil(shown.length / PAIRS_IN_A_LINE) * lineHeight - 10,
    shown.map((pair, i) => {
      const [x, y] = [(i % PAIRS_IN_A_LINE) * pitch, Math.floor(i / PAIRS_IN_A_LINE) * lineHeight];
      return [label(x, y + 9, `${i + 1}`, { size: 12, weight: "bold" }),
        label(x + side + 2, y + 9, ["distance ", aligned(pair.distance)],
          { anchor: "middle", size: 12, colour: MUTED }),
        picture(pair, i, 0, x, y + 21), picture(pair, i, 1, x + side + 4, y + 21)];
    }));
}
