// Tasks in order of difficulty, and models in order of their inductive bias.

import { ascending, bits, groupBy, isNumber, lines, parts, percent } from "./words.js";
import {
  difficultyWords, estimateOf, hasFailed, isCombined, kindOf, nameOf, rangeCaption, ranked, unlikeWarning,
} from "./results.js";
import { fold, remarks, section } from "./dom.js";
import { figure, panels, panelsOf } from "./figure.js";
import { linkTo } from "./links.js";
import { exponentScale } from "./scales.js";
import { MUTED, seriesStyle } from "./plot.js";
import { dotPlot, MOST_ROWS_IN_ONE_COLUMN, profilePlot, rowValues } from "./dot_plot.js";

export const BITS_TITLE = "Inductive bias complexity (bits)";
const KINDS = ["classification", "control", "few-shot", "general", "combination"];
const MOST_ROWS_UNFOLDED = 300;

function kindStyle(task) {
  const index = KINDS.indexOf(kindOf(task));
  return { ...seriesStyle(index < 0 ? KINDS.length : index), solid: isCombined(task) };
}

export function withFile(name, { results_file: file }) {
  return !file || name.includes(` (${file})`) ? name : `${name} (${file})`;
}

export function rankingSection(tasks) {
  const rows = ranked(tasks).map((task) => ({
    name: withFile(nameOf(task), task),
    dots: [{ ...estimateOf(task), samples: [], style: kindStyle(task) }],
    words: task.log10_bits === -Infinity ? "0 bits" : difficultyWords(task, 1),
    hint: (task.failure ?? task.note) && ` (${task.failure ?? task.note})`,
    link: linkTo(task),
  }));
  if (!rows.some((row) => rowValues(row).length > 0)) return null;
  const kinds = [...groupBy(tasks.filter((task) => !hasFailed(task)), kindOf)];
  const estimates = rows.map(({ dots }) => dots[0]);
  const entries = parts([
    kinds.length > 1 && kinds.map(([name, [task]]) => ({ name, ...kindStyle(task) })),
    tasks.some((task) => "log10_bits_low" in task && !isNumber(task.log10_bits_sd)) &&
      { name: "range", colour: MUTED, band: true },
  ]);
  const crowded = rows.length > MOST_ROWS_IN_ONE_COLUMN;
  const caption = [crowded && "Side by side, each column has its own scale. ", rangeCaption(estimates),
    tasks.some(isCombined) && "A combination of two tasks lies somewhere on its solid bar. ",
    "Select a task for its details."];
  const scaleOf = (values, options) => exponentScale(values, { ...options, leastSpan: 3 });
  const plot = { rows, scaleOf, title: BITS_TITLE, entries };
  const named = () => panels(figure({ title: "Tasks by difficulty", caption, wide: true }, dotPlot(plot)));
  return section("ranking", "Ranking", null, remarks("Warning", unlikeWarning(tasks)),
    crowded && panels(figure({ title: "All tasks on one scale", wide: true }, profilePlot(plot))),
    rows.length > MOST_ROWS_UNFOLDED ? fold("All tasks by name", named) : named());
}

function biasFigure(task) {
  const rows = lines(task.models).sort((a, b) => ascending(b.log10_bits, a.log10_bits))
    .map(({ model, error, log10_bits: at }) =>
      ({ name: `${model} (${percent(error)})`, dots: [{ at, style: kindStyle(task) }], words: bits(at, 3) }));
  return figure({ title: nameOf(task), owner: "models on" },
    dotPlot({ rows, scaleOf: exponentScale, title: "Inductive bias (bits)" }));
}

export function biasSection(tasks) {
  const shown = tasks.filter((task) => lines(task.models).length > 0);
  return shown.length > 0 && section("models", "Models",
    "A model that reaches a test error (in brackets) must bring this much inductive bias to the task.",
    panelsOf(shown, biasFigure));
}
