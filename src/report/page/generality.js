// Models' curves of score against difficulty, and their capability against their generality.

import { aligned, ascending, counted, isNumber, least, lines, most, number, parts } from "./words.js";
import { figure, fold, FULL_WIDTH, html, outline, panels, remarks, section, table } from "./dom.js";
import { shortened, textWidth } from "./text_width.js";
import { linearScale, logScale, placer } from "./scales.js";
import {
  canvas, COLOURS, FAINT, frame, label, marker, MUTED, rule, RULE, seriesStyle,
} from "./plot.js";
import { curve, drawSeries } from "./line_plot.js";

const MOST_SEPARATE_CURVES = 36;

const modelStyle = (index) => (index < COLOURS.length ? seriesStyle(index) : { colour: RULE });

function curvesPlot(models) {
  const series = models.map((model, i) => ({
    name: model.model, ...modelStyle(i),
    points: lines(model.curve).map(({ difficulty: x, score: y }) =>
      ({ x, y, hint: [model.model, ": ", number(y), " at ", number(x)] })),
  })).filter(({ points }) => points.length > 0);
  if (series.length === 0) return null;
  const others = series.length - COLOURS.length;
  const plot = frame({
    x: linearScale([0, ...series.map(({ points }) => points.at(-1).x)], { count: 10 }),
    y: linearScale([0, 0.5, 1]),
    xTitle: "Task difficulty", yTitle: "Mean score", width: FULL_WIDTH, height: 380,
    entries: parts([series.slice(0, COLOURS.length),
      others === 1 ? series.at(-1) : others > 1 && { name: `${others} others`, colour: RULE }]),
  });
  for (const one of series.reverse()) {
    const [first, last] = [one.points[0], one.points.at(-1)];
    const assumed = { stroke: one.colour, "stroke-width": 1, "stroke-dasharray": "3 3" };
    plot.add(curve(plot, [{ x: 0, y: 1 }, { x: first.x, y: 1 }, first], assumed),
      curve(plot, [last, { x: last.x, y: 0 }], assumed));
    drawSeries(plot, one);
  }
  return plot.drawing;
}

// A small plot each, as curves that coincide hide one another in a shared one.
function separateCurves(models) {
  const shown = models.map((model, i) => ({ model, ...modelStyle(i), levels: lines(model.curve) }))
    .filter(({ levels }) => levels.length > 0).slice(0, MOST_SEPARATE_CURVES);
  if (shown.length < 2) return null;
  const columns = Math.min(shown.length, shown.length > 10 ? 6 : 5);
  const [width, height] = [(FULL_WIDTH - 20) / columns, 136];
  const x = linearScale([0, ...shown.map(({ levels }) => levels.at(-1).difficulty)], { count: 4 });
  const tick = { size: 11, colour: MUTED };
  return canvas(FULL_WIDTH, Math.ceil(shown.length / columns) * height + 14,
    shown.map(({ model, colour, levels }, i) => {
      const [left, top] = [20 + (i % columns) * width, Math.floor(i / columns) * height + 22];
      const [right, bottom] = [left + width - 16, top + height - 52];
      const plot = { atX: placer(x, left, right), atY: placer({ low: 0, high: 1 }, bottom, top) };
      const points = [[0, 0], [0, 1], [levels[0].difficulty, 1],
        ...levels.map((level) => [level.difficulty, level.score]), [levels.at(-1).difficulty, 0]];
      return [label(plot.atX(0), top - 12, shortened(model.model, width - 26, 12), { size: 12 }),
        rule(left, top, right, top, FAINT), rule(left, bottom, right, bottom, RULE),
        i % columns === 0 && [0, 1].map((score) => label(left - 12, plot.atY(score), score, tick)),
        x.ticks.map(({ at, label: text }) =>
          label(plot.atX(at), bottom + 11, text, { ...tick, anchor: "middle" })),
        curve(plot, points.map(([across, y]) => ({ x: across, y })),
          { stroke: colour, "stroke-width": 1.5, fill: colour, "fill-opacity": 0.2 })];
    }),
    label(FULL_WIDTH / 2, Math.ceil(shown.length / columns) * height + 4, "Task difficulty",
      { anchor: "middle" }));
}

// Names each point on the first side where it covers nothing; the rest keep their tooltips.
function pointNames(points, box) {
  const taken = points.map(({ x, y }) => ({ left: x - 5, right: x + 5, top: y - 5, bottom: y + 5 }));
  return points.map(({ x, y, model }) => {
    const name = shortened(model.model, 130, 11);
    const width = textWidth(name, 11);
    const [after, before, centred] = [x + 8, x - 8 - width, x - width / 2];
    const place = [[after, y - 9], [before, y - 9], [after, y + 9], [before, y + 9], [after, y],
      [before, y], [centred, y - 13], [centred, y + 13]]
      .map(([left, middle]) => ({ left, right: left + width, top: middle - 6, bottom: middle + 6 }))
      .find((a) => a.left > box.left && a.right < box.right + 20 && a.top > 0 && a.bottom < box.bottom &&
        !taken.some((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom));
    if (!place) return null;
    taken.push(place);
    return label(place.left, place.top + 6, name, { size: 11 });
  });
}

// An interval of 1 / spread can reach far up, so `bounds` may stretch the axis only so much.
// An infinite generality gets a line of its own at the top.
function generalityScale(values, bounds) {
  const highest = most(values.filter(Number.isFinite));
  const spanned = [...values, ...bounds].filter((value) => value <= 1.5 * highest);
  const scale = highest > 5 * least(values) ? logScale(spanned) : linearScale(spanned);
  const room = values.includes(Infinity) ? 0.2 * (scale.high - scale.low) : 0;
  const top = scale.high + room / 2;
  return {
    ...scale,
    high: scale.high + room,
    ticks: parts([scale.ticks, room > 0 && { at: top, label: "∞" }]),
    map: (value) => (value === Infinity ? top : Math.min(scale.map(value), scale.high)),
  };
}

function generalityPlot(models, key) {
  const shown = models.map((model, i) => ({ model, style: modelStyle(i) }))
    .filter(({ model }) => isNumber(model[key]) && isNumber(model.capability));
  if (shown.length === 0) return null;
  const values = (keys) => shown.flatMap(({ model }) => keys.map((k) => model[k])).filter(isNumber);
  const y = generalityScale(values([key]), values([`${key}_low`, `${key}_high`]));
  const x = linearScale(values(["capability", "capability_low", "capability_high"]));
  const plot = frame({ x, y, xTitle: "Capability", yTitle: "Generality (1 / spread)", height: 360 });
  const points = shown.map((one) =>
    ({ ...one, x: plot.atX(one.model.capability), y: plot.atY(one.model[key]) }));
  const bar = { "stroke-width": 1.5, opacity: 0.35 };
  plot.add(
    points.map(({ model, style, x: atX, y: atY }) => [
      isNumber(model.capability_low) && rule(plot.atX(model.capability_low), atY,
        plot.atX(model.capability_high), atY, style.colour, bar),
      isNumber(model[`${key}_low`]) && rule(atX, plot.atY(model[`${key}_low`]),
        atX, plot.atY(model[`${key}_high`]), style.colour, bar)]),
    points.map(({ model, style, x: atX, y: atY }) => marker(atX, atY, style, 5.5,
      [model.model, ": capability ", number(model.capability), ", generality ", number(model[key])])),
    pointNames(points, plot.box));
  return plot.drawing;
}

function modelsTable(models) {
  const value = (heading, key) => [heading, (model) => [aligned(model[key], 3),
    isNumber(model[`${key}_low`]) && html("small", {},
      aligned(model[`${key}_low`], 3), " to ", aligned(model[`${key}_high`], 3))], true];
  const beaten = ({ ahead_of: names = [] }) => (names.length > 3
    ? html("span", { title: names.join(", ") }, counted(names.length, "model")) : names.join(", "));
  return table(models, [
    ["Model", (model) => html("bdi", {}, model.model)],
    ["Tasks", (model) => [number(model.tasks),
      model.missing_tasks > 0 && html("small", {}, number(model.missing_tasks), " missing")], true],
    value("Mean score", "mean_score"), value("± on these tasks", "bound_these_tasks"),
    value("± on new tasks", "bound_new_tasks"), value("Subset score", "subset_score"),
    value("Capability", "capability"), value("Expected difficulty", "expected_difficulty"),
    value("Step generality", "step_generality"), value("Moment generality", "moment_generality"),
    ["Clearly ahead of", beaten],
  ]);
}

// A warning that every model has is about the table of scores, and is given once.
function modelWarnings(models) {
  const isShared = (text) => models.every((model) => model.warnings?.includes(text));
  return [remarks("Warning", models[0].warnings?.filter(isShared)), models.map((model) =>
    remarks("Warning", model.warnings?.filter((text) => !isShared(text)), model.model))];
}

export function generalitySection(unsorted) {
  if (unsorted.length === 0) return null;
  const models = [...unsorted].sort((a, b) =>
    ascending(b.capability, a.capability) || ascending(b.mean_score, a.mean_score));
  const bars = models.some((model) => model.bootstrap) && " Bars are bootstrap intervals.";
  return section("generality", "Generality",
    "Capability is the area under a model’s curve. Generality is how compact that area is.",
    panels(
      figure({
        title: "Score against difficulty",
        caption: "Dashed parts are assumed: 1 below the easiest task, and 0 above the hardest.",
      }, curvesPlot(models)),
      figure({
        title: "Each model’s curve",
        caption: ["The shaded area is the capability.", models.length > MOST_SEPARATE_CURVES &&
          ` These are the ${MOST_SEPARATE_CURVES} most capable.`],
      }, separateCurves(models)),
      figure({
        title: "Capability and step generality",
        caption: ["High when a model solves all that is easy before anything hard.", bars],
      }, generalityPlot(models, "step_generality")),
      figure({
        title: "Capability and moment generality",
        caption: ["High when its successes lie in a narrow band of difficulty, easy or hard.", bars],
      }, generalityPlot(models, "moment_generality"))),
    html("div", { class: "box" }, modelsTable(models)),
    modelWarnings(models),
    models[0].provenance && fold("Provenance", () => outline(models[0].provenance)));
}
