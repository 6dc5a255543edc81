// Curves. A series is {name, colour, shape, points: [{x, y, hint}]}; a point with no finite y
// leaves a gap.

import { number } from "./words.js";
import { svg } from "./dom.js";
import { fittingScale, linearScale } from "./scales.js";
import { COLOURS, frame, marker, rampColour, seriesStyle, tooltip } from "./plot.js";

export const MOST_MARKED_POINTS = 40;

export function curve(plot, points, attributes) {
  const steps = points.map(({ x, y }, i) => {
    if (!Number.isFinite(y)) return "";
    const move = Number.isFinite(points[i - 1]?.y) ? "L" : "M";
    return `${move}${plot.atX(x).toFixed(1)} ${plot.atY(y).toFixed(1)}`;
  });
  return svg("path", {
    d: steps.join(""), fill: "none", "stroke-width": 2, "stroke-linejoin": "round", ...attributes,
  });
}

export function drawSeries(plot, series, marked = series.points.length <= MOST_MARKED_POINTS) {
  const { points, colour, name } = series;
  const isAlone = (i) => ![i - 1, i + 1].some((j) => Number.isFinite(points[j]?.y));
  const dots = points.map(({ x, y, hint }, i) => Number.isFinite(y) && (marked || isAlone(i)) &&
    marker(plot.atX(x), plot.atY(y), series, 3.8, hint ?? [number(x), ": ", number(y)]));
  plot.add(svg("g", { class: "series" }, tooltip(name), curve(plot, points, { stroke: colour }), dots));
}

// Up to eight series get a colour each; more run along a ramp, and the legend samples them.
export function styled(series) {
  if (series.length <= COLOURS.length) {
    const all = series.map((one, i) => ({ ...one, ...seriesStyle(i) }));
    return { all, entries: all.length > 1 ? all : [] };
  }
  const last = series.length - 1;
  const all = series.map((one, i) => ({ ...one, colour: rampColour((0.85 * i) / last) }));
  return { all, entries: [0, 1, 2, 3, 4].map((step) => all[Math.round((step * last) / 4)]) };
}

export function simpleCurve(points, { xTitle, yTitle, xScale = fittingScale, leastSpan }) {
  const shown = points.filter(({ x, y }) => Number.isFinite(x) && Number.isFinite(y));
  if (shown.length < 2) return null;
  const x = xScale(shown.map((point) => point.x));
  const y = linearScale(shown.map((point) => point.y), { leastSpan });
  const plot = frame({ x, y, xTitle, yTitle });
  drawSeries(plot, { points: shown, ...seriesStyle(0) });
  return plot.drawing;
}
