// Curves of difficulty against an option.

import { counted, distinct, groupBy, isNumber, joined, keyWords, number, parts, plain } from "./words.js";
import { estimateOf, estimateWords, hasFailed, isCombined, nameOf, rangeCaption } from "./results.js";
import { section } from "./dom.js";
import { figure, panelsOf } from "./figure.js";
import { linkTo } from "./links.js";
import { exponentScale, fittingScale } from "./scales.js";
import { frame, label } from "./plot.js";
import { drawSeries, MOST_MARKED_POINTS, styled } from "./line_plot.js";

const AXIS_TITLES = {
  sample: "Rows in the sample, n", rows: "Rows, n", noise: "Noise (standard deviation)", k: "Neighbours, k",
};

// A point of the curve `name`.
export function difficultyPoint(task, option, name, estimate = estimateOf(task)) {
  const hint = [nameOf(task), ": ", estimateWords(estimate), " bits"];
  return { ...estimate, x: task.sweep?.[option], y: estimate.at, name, hint, link: linkTo(task) };
}

// The points of one name make a curve.
export function difficultyCurves(points, option, yTitle) {
  if (!points.some(({ y }) => Number.isFinite(y))) return null;
  return (width) => {
    const x = fittingScale(points.map((point) => point.x));
    const y = exponentScale(points.flatMap((point) => [point.y, point.low, point.high]));
    const { all, entries } = styled([...groupBy(points, (point) => point.name)].map(([name, own]) =>
      ({ name, hollow: own[0].hollow, points: own.sort((a, b) => x.map(a.x) - x.map(b.x)) })));
    const plot = frame({ x, y, entries, xTitle: AXIS_TITLES[option] ?? keyWords(option), yTitle, width });
    for (const series of all) {
      drawSeries(plot, series, points.length <= 3 * MOST_MARKED_POINTS ? undefined : false);
      plot.add(series.points.filter((point) => point.y === -Infinity).map((point) =>
        label(plot.atX(point.x), plot.box.bottom, "×",
          { anchor: "middle", size: 18, colour: series.colour })));
    }
    return plot.drawing;
  };
}

export const curvesCaption = (points) =>
  [rangeCaption(points), points.some(({ y }) => y === -Infinity) && "A cross on the axis is 0 bits. "];

// A number goes along the axis, the one with the most values, and the rest tell the curves apart.
function sweepFigure([name, tasks]) {
  const valuesOf = (option) => distinct(tasks.map((task) => task.sweep?.[option]));
  const merit = (option) => valuesOf(option).length * (valuesOf(option).every(isNumber) ? tasks.length : 1);
  const [along, ...others] = Object.keys(tasks[0].sweep ?? {}).sort((a, b) => merit(b) - merit(a));
  const both = others.length === 0 && tasks.some((task) => "robust_log10_bits" in task);
  const points = parts(tasks.map((task) => {
    const point = (words, estimate) => difficultyPoint(task, along, plain(joined([...others.map((option) =>
      [keyWords(option), " = ", number(task.sweep?.[option])]), words], ", ")), estimate);
    if (isCombined(task)) {
      return ["lower", "upper"].map((end) => point(`${end} bound`, { at: task[`log10_bits_${end}`] }));
    }
    return !both ? point("")
      : [point("paper’s figure"), { ...point("robust figure", estimateOf(task, true)), hollow: true }];
  }));
  const failed = tasks.filter(hasFailed).length;
  const caption = [curvesCaption(points), failed > 0 && [counted(failed, "point"), " failed."]];
  return figure({ title: name, owner: "sweep", caption },
    along && difficultyCurves(points, along, "Difficulty (bits)"));
}

export function sweepsSection(sweeps) {
  const figures = parts(panelsOf([...sweeps], sweepFigure));
  return figures.length > 0 &&
    section("sweeps", "Sweeps", "How the difficulty moves with each parameter.", figures);
}
