// Models' curves of score against difficulty, and their capability against their generality.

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
      others > 0 && { name: plain(counted(others, "other")), colour: RULE }]),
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

function generalityPlot(models, key) {
  const shown = models.map((model, i) => ({ model, style: modelStyle(i) }))
    .filter(({ model }) => isNumber(model[key]) && isNumber(model.capability));
  if (shown.length === 0) return null;
  const values = (keys) => shown.flatMap(({ model }) => keys.map((k) => model[k])).filter(isNumber);
  // An interval of 1 / spread can reach far up, so it may stretch the axis only so much.
  const highest = most(values([key]).filter(Number.isFinite));
  const y = linearScale(values([key, `${key}_low`, `${key}_high`]).filter((v) => v <= 1.5 * highest));
  const ceiling = y.high;
  if (values([key]).includes(Infinity)) {
    y.high += 0.2 * (y.high - y.low);
    y.ticks.push({ at: (ceiling + y.high) / 2, label: "∞" });
    y.map = (value) => (value === Infinity ? (ceiling + y.high) / 2 : Math.min(value, ceiling));
  } else {
    y.map = (value) => Math.min(value, ceiling);
  }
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

function generalitySection(unsorted) {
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
        title: "Capability and step generality",
        caption: ["High when a model solves all that is easy before anything hard.", bars],
      }, generalityPlot(models, "step_generality")),
      figure({
        title: "Capability and moment generality",
        caption: ["High when its successes lie in a narrow band of difficulty, easy or hard.", bars],
      }, generalityPlot(models, "moment_generality"))),
    html("div", { class: "sheet" }, modelsTable(models)),
    modelWarnings(models),
    models[0].provenance && fold("Provenance", () => outline(models[0].provenance)));
}
