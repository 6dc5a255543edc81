// Tasks beside each other: the ranking, the sweeps, and the models' inductive bias.

import {
  ascending, bits, counted, difficultyWords, distinct, groupBy, hasFailed, isCombined, isNumber,
  joined, keyWords, lines, nameOf, number, parts, percent, plain,
} from "./words.js";
import { figure, FULL_WIDTH, panels, section } from "./dom.js";
import { exponentScale, fittingScale } from "./scales.js";
import { frame, label, MUTED, seriesStyle } from "./plot.js";
import { dotPlot, MOST_ROWS_IN_ONE_COLUMN, profilePlot } from "./dot_plot.js";
import { drawSeries, MOST_MARKED_POINTS, styled } from "./line_plot.js";

const BITS_TITLE = "Inductive bias complexity (bits)";
const KINDS = ["classification", "control", "few-shot", "general", "combination"];

export const kindOf = (task) => (isCombined(task) ? "combination" : task.kind ?? "classification");

function kindStyle(task) {
  const index = KINDS.indexOf(kindOf(task));
  return { ...seriesStyle(index < 0 ? KINDS.length : index), solid: isCombined(task) };
}

// Hardest first; then those of 0 bits, those with no difficulty, and those that failed.
export function ranked(tasks) {
  const height = (task) =>
    (isCombined(task) ? (task.log10_bits_lower + task.log10_bits_upper) / 2 : task.log10_bits);
  const tier = (task) => (hasFailed(task) ? 2 : isNumber(height(task)) ? 0 : 1);
  return [...tasks].sort((a, b) => tier(a) - tier(b) || ascending(height(b), height(a)));
}

export function rankingSection(tasks, showTask) {
  const rows = ranked(tasks).map((task) => ({
    name: nameOf(task),
    at: isCombined(task) ? undefined : task.log10_bits,
    low: task.log10_bits_lower ?? task.log10_bits_low,
    high: task.log10_bits_upper ?? task.log10_bits_high,
    words: task.log10_bits === -Infinity ? "0 bits" : difficultyWords(task, 1),
    hint: (task.failure ?? task.note) && ` (${task.failure ?? task.note})`,
    style: kindStyle(task),
    link: () => showTask(task),
  }));
  if (!rows.some((row) => Number.isFinite(row.at) || Number.isFinite(row.high))) return null;
  const kinds = [...groupBy(tasks.filter((task) => !hasFailed(task)), kindOf)];
  const ranges = tasks.some((task) => "log10_bits_low" in task);
  const entries = [
    kinds.length > 1 && kinds.map(([name, [task]]) => ({ name, ...kindStyle(task) })),
    ranges && { name: "plausible range", colour: MUTED, band: true },
  ];
  const caption = [ranges && "A range allows for noise in the dimension and for a few wrong labels. ",
    tasks.some(isCombined) && "A combination of two tasks lies somewhere on its solid bar. ",
    "Select a task for its details."];
  const scaleOf = (values, options) => exponentScale(values, { ...options, leastSpan: 3 });
  const plot = { rows, scaleOf, title: BITS_TITLE, entries: parts(entries), width: FULL_WIDTH };
  const crowded = rows.length > MOST_ROWS_IN_ONE_COLUMN;
  return section("ranking", "Ranking", null, panels(
    crowded && figure({ title: "All tasks on one scale" }, profilePlot(plot)),
    figure({
      title: "Tasks by difficulty", caption: [crowded && "Each column has its own scale. ", caption],
    }, dotPlot(plot))));
}

// The option with the most values goes along the axis, and the others tell the curves apart.
function sweepPlot(tasks) {
  const valuesOf = (option) => distinct(tasks.map((task) => task.sweep?.[option]));
  const merit = (option) => valuesOf(option).length + (valuesOf(option).every(isNumber) ? 0.5 : 0);
  const [along, ...others] = Object.keys(tasks[0].sweep ?? {}).sort((a, b) => merit(b) - merit(a));
  const heights = (task) => (isCombined(task)
    ? { "lower bound": task.log10_bits_lower, "upper bound": task.log10_bits_upper }
    : { "": task.log10_bits });
  const points = tasks.flatMap((task) => Object.entries(heights(task)).map(([bound, y]) => ({
    x: task.sweep?.[along], y,
    hint: [nameOf(task), ": ", difficultyWords(task)],
    name: plain(joined([...others.map((option) =>
      [keyWords(option), " = ", number(task.sweep?.[option])]), bound], ", ")),
  })));
  if (!along || !points.some((point) => Number.isFinite(point.y))) return null;
  const x = fittingScale(valuesOf(along));
  const { all, entries } = styled([...groupBy(points, (point) => point.name)].map(([name, own]) =>
    ({ name, points: own.sort((a, b) => x.map(a.x) - x.map(b.x)) })));
  const plot = frame({
    x, y: exponentScale(points.map((point) => point.y)), entries,
    xTitle: keyWords(along), yTitle: "Difficulty (bits)",
  });
  for (const series of all) {
    drawSeries(plot, series, points.length <= 3 * MOST_MARKED_POINTS ? undefined : false);
    plot.add(series.points.filter((point) => point.y === -Infinity).map((point) =>
      label(plot.atX(point.x), plot.box.bottom, "×",
        { anchor: "middle", size: 18, colour: series.colour })));
  }
  return plot.drawing;
}

export function sweepsSection(sweeps) {
  const figures = [...sweeps].map(([name, tasks]) => {
    const failed = tasks.filter(hasFailed).length;
    const caption = [
      tasks.some((task) => task.log10_bits === -Infinity) && "A cross on the axis is 0 bits. ",
      failed > 0 && [counted(failed, "point"), " failed."],
    ];
    return figure({ title: name, owner: "sweep", caption }, sweepPlot(tasks));
  });
  return parts(figures).length > 0 &&
    section("sweeps", "Sweeps", "How the difficulty moves with each parameter.", panels(figures));
}

function biasFigure(task) {
  const rows = lines(task.models).sort((a, b) => ascending(b.log10_bits, a.log10_bits))
    .map(({ model, error, log10_bits: at }) =>
      ({ name: `${model} (${percent(error)})`, at, words: bits(at, 3), style: kindStyle(task) }));
  return figure({ title: nameOf(task), owner: "models on" },
    dotPlot({ rows, scaleOf: exponentScale, title: "Inductive bias (bits)" }));
}

export function biasSection(tasks) {
  const figures = parts(tasks.map(biasFigure));
  return figures.length > 0 && section("models", "Models",
    "A model that reaches a test error (in brackets) must bring this much inductive bias to the task.",
    panels(figures));
}
