// Measured data sets side by side, under equal conditions.

import {
  aligned, ascending, distinct, groupBy, isNumber, joined, number, parts, plain, withSpread,
} from "./words.js";
import {
  difficultyWords, estimateOf, estimateWords, kindOf, nameOf, rangeCaption, ranked, unlikeWarning,
} from "./results.js";
import { fill, fold, html, menu, remarks, section, table } from "./dom.js";
import { figure, panels } from "./figure.js";
import { linkTo } from "./links.js";
import { exponentScale } from "./scales.js";
import { seriesStyle } from "./plot.js";
import { dotPlot, MOST_ROWS_IN_ONE_COLUMN } from "./dot_plot.js";
import { BITS_TITLE, withFile } from "./ranking.js";
import { curvesCaption, difficultyCurves, difficultyPoint } from "./sweeps.js";
import { contrast, mainCause, shapeOf, signed, sureness, verdict } from "./verdict.js";

// What must be equal, by the option that sweeps it. Any other swept option makes a data set of its own.
const CONDITIONS = {
  sample: { words: "n = ", of: (task) => task.rows },
  noise: { words: "noise ", of: (task) => task.provenance?.options?.noise ?? 0 },
  k: { words: "k = ", of: (task) => task.k },
  error: { words: "error ", of: (task) => task.error },
  convention: { words: "convention ", of: (task) => task.convention },
  kind: { words: "", of: kindOf },
};
const CURVES = { sample: "n", noise: "noise", k: "k" };
const DATA_OPTIONS = ["data", "keep-classes", "keep-rows", "drop-rows", "labels", "resize"];

const conditionWords = (task, except) => plain(joined(Object.entries(CONDITIONS)
  .map(([option, { words, of }]) => option !== except && of(task) && [words, number(of(task), 8)]), ", "));

function dataSetOf(task) {
  const values = DATA_OPTIONS.map((option) => task.sweep?.[option]).filter((value) => value !== undefined);
  return [task.sweep_of ?? nameOf(task), ...values].join(": ");
}

const isComparable = (task) => "features" in task && Number.isFinite(estimateOf(task).at) &&
  Object.keys(task.sweep ?? {}).every((option) => option in CONDITIONS || DATA_OPTIONS.includes(option));

const dataSetCount = (tasks) => distinct(tasks.map(dataSetOf)).length;

// The best comparison comes first: the most data sets, then error bars, no noise, most rows, the usual k.
function comparableGroups(tasks) {
  const merits = (own) => [dataSetCount(own), Number(own.every((task) => isNumber(task.log10_bits_sd))),
    -CONDITIONS.noise.of(own[0]), own[0].rows, -Math.abs(own[0].k - 5)];
  const groups = [...groupBy(tasks, (task) => conditionWords(task))]
    .map(([name, own]) => ({ name, tasks: own, merits: merits(own) }))
    .filter((group) => group.merits[0] > 1)
    .sort((a, b) => a.merits.map((merit, i) => ascending(b.merits[i], merit)).find(Boolean) ?? 0);
  const singles = tasks.filter((task) => !("sweep_of" in task));
  const unlike = distinct(singles.map((task) => conditionWords(task))).length > 1;
  return parts([groups, unlike && { name: "each task’s own conditions", tasks: singles }])
    .map(({ name, tasks: own }) => ({ name, tasks: ranked(own) }));
}

// A part of the page that a menu replaces.
function changing(content) {
  const node = html("div", {}, content());
  const update = () => {
    node.replaceChildren();
    fill(node, {}, [content()]).dispatchEvent(new Event("revealed", { bubbles: true }));
  };
  return { node, update };
}

function verdictBox(tasks) {
  const chosen = [0, 1];
  const { node, update } = changing(() => {
    const pair = [...chosen].sort(ascending).map((i) => tasks[i]);
    const { headline, sentences } = verdict(pair, pair.map((task) => html("bdi", {}, dataSetOf(task))));
    return pair[0] === pair[1] ? html("p", {}, "Choose two different tasks.")
      : [html("h3", {}, headline), sentences.filter(Boolean).map((words) => html("p", {}, words))];
  });
  const side = (name, i) => menu(name, tasks.map(dataSetOf), chosen[i], (place) => {
    chosen[i] = place;
    update();
  });
  return html("div", { class: "box verdict" }, fill(node, { "aria-live": "polite" }, []),
    tasks.length > 2 && html("div", { class: "menus" }, ["Compare", "with"].map(side)));
}

function sideBySide({ name, tasks }) {
  const styles = [{ name: "paper’s figure", ...seriesStyle(0) }];
  if (tasks.some((task) => "robust_log10_bits" in task)) {
    styles.push({ name: "robust figure", ...seriesStyle(1), hollow: true });
  }
  const rows = tasks.map((task) => ({
    name: withFile(dataSetOf(task), task),
    dots: styles.map((style, i) => ({ ...estimateOf(task, i > 0), style })),
    words: difficultyWords(task, 1),
    hint: "robust_log10_bits" in task && ["; robust ", estimateWords(estimateOf(task, true), 1)],
    link: linkTo(task),
  }));
  const dots = rows.flatMap((row) => row.dots);
  const caption = ["At ", name, ". ", rangeCaption(dots),
    dots.some(({ samples }) => samples) && "Small dots are the samples. ",
    styles.length > 1 && "The robust figure rests on no single pair of rows."];
  return figure({ title: "Data sets side by side", caption, wide: true },
    dotPlot({ rows, scaleOf: exponentScale, title: BITS_TITLE, entries: styles, room: 40 }));
}

function stepsTable(tasks) {
  const exponent = ({ at, spread }) => Number.isFinite(at) && withSpread(at, spread);
  const rows = tasks.map((task, i) => ({ task, step: tasks[i + 1] && contrast(task, tasks[i + 1]) }));
  return table(rows, [
    ["Data set", ({ task }) => html("a", { href: linkTo(task) }, html("bdi", {}, dataSetOf(task)))],
    ["File", ({ task }) => task.results_file],
    ["Exponent", ({ task }) => exponent(estimateOf(task)), true],
    ["Robust", ({ task }) => exponent(estimateOf(task, true)), true],
    ["Dimension", ({ task }) => aligned(shapeOf(task).dimension, 3), true],
    ["Radius / margin", ({ task }) => task.radius && aligned(shapeOf(task).ratio, 3), true],
    ["Above the next by", ({ step }) => step && signed(step.gap), true],
    ["Beyond the spread", ({ step }) => step && sureness(step)],
    ["Main cause", ({ step }) => step?.causes && step.gap > 0 && mainCause(step.causes)],
  ]);
}

// One curve for each data set: of those that it has, the one nearest to the conditions of `model`.
function curveFigures(tasks, option, model) {
  const likeness = ([task]) =>
    Object.values(CONDITIONS).filter(({ of }) => model && of(task) === of(model)).length;
  const swept = tasks.filter((task) => option in (task.sweep ?? {}));
  const shown = [...groupBy(swept, dataSetOf).values()].flatMap((own) =>
    [...groupBy(own, (task) => conditionWords(task, option)).values()]
      .sort((a, b) => likeness(b) - likeness(a))[0]);
  if (dataSetCount(shown) < 2 || distinct(shown.map((task) => task.sweep[option])).length < 2) return null;
  const conditions = distinct(shown.map((task) => conditionWords(task, option)));
  return [false, true].map((robust) => {
    const points = shown.map((task) =>
      difficultyPoint(task, option, dataSetOf(task), estimateOf(task, robust)));
    const name = robust ? "Robust figure" : "Difficulty";
    const caption = [conditions.length === 1 ? ["At ", conditions[0], ". "]
      : ["Not like for like: ", conditions.join("; "), ". "], curvesCaption(points)];
    return figure({ title: `${name} against ${CURVES[option]}`, caption },
      difficultyCurves(points, option, `${name} (bits)`));
  });
}

function groupBody(group, tasks) {
  const curves = panels(Object.keys(CURVES).map((option) => curveFigures(tasks, option, group?.tasks[0])));
  if (!group) return curves;
  const details = () => [panels(sideBySide(group)), html("div", { class: "box" }, stepsTable(group.tasks))];
  return [verdictBox(group.tasks), remarks("Warning", unlikeWarning(group.tasks)),
    group.tasks.length > MOST_ROWS_IN_ONE_COLUMN ? fold("All data sets side by side", details) : details(),
    curves];
}

export function comparisonSection(all) {
  const tasks = all.filter(isComparable);
  const groups = comparableGroups(tasks);
  let chosen = 0;
  const { node, update } = changing(() => groupBody(groups[chosen], tasks));
  const choose = (place) => {
    chosen = place;
    update();
  };
  return node.hasChildNodes() && section("comparison", "Comparison",
    groups.length > 1 ? menu("At", groups.map(({ name }) => name), 0, choose)
      : groups.length === 1 && `At ${groups[0].name}.`,
    node);
}
