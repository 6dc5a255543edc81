// One card for each task: its numbers, warnings, evidence and provenance.

import {
  aligned, counted, difficultyWords, distinct, hasFailed, isCombined, isNumber, joined, keyWords,
  lines, nameOf, number, parts, percent, powerOfTen,
} from "./words.js";
import { fold, html, outline, panels, remarks, section, table } from "./dom.js";
import { kindOf, ranked } from "./overview.js";
import { evidenceFigures } from "./evidence.js";

const MOST_OPEN_CARDS = 3;
const LEAST_CARDS_TO_FILTER = 16;

const tile = (name, value, detail, kind = "") => parts(value).length > 0 &&
  html("div", { class: `tile ${kind}` },
    html("span", {}, name), html("strong", {}, value), html("small", {}, detail));

function difficultyTile(task) {
  if (!isCombined(task) && !("log10_bits" in task)) return null;
  const range = Number.isFinite(task.log10_bits_high) &&
    ["plausibly ", powerOfTen(task.log10_bits_low), " to ", powerOfTen(task.log10_bits_high)];
  return tile(joined(["Difficulty", task.error && ["at error ", number(task.error)]], " "),
    [difficultyWords(task), " bits"],
    joined([range, task.convention && `convention ${task.convention}`], " · "), "main");
}

function tiles(task) {
  const has = (key) => Number.isFinite(task[key]);
  return html("div", { class: "tiles" },
    difficultyTile(task),
    tile("Dimension", number(task.dimension), joined([
      has("dimension_low") && [number(task.dimension_low), " to ", number(task.dimension_high)],
      has("group_dimension") && [number(task.group_dimension), " within a group"],
      has("dimension_used") && task.dimension_used !== task.dimension &&
        ["used as ", number(task.dimension_used)]], "; ")),
    tile("Margin", number(task.margin),
      joined([task.margin_method, task.margin_rows && `rows ${task.margin_rows.join(" and ")}`], "; ")),
    tile("Radius", number(task.radius), "largest norm of a row"),
    has("nn_error") && tile("Nearest-neighbour error", percent(task.nn_error),
      has("bayes_error_bound") && `best possible: about ${percent(task.bayes_error_bound)} or more`),
    tile("Distance to the test set", number(task.wasserstein), has("test_rows") &&
      [number(task.test_rows_in_training), " of ", counted(task.test_rows, "row"), " also in training"]));
}

function sizeWords(task) {
  const count = (key, noun, nouns) => isNumber(task[key]) && counted(task[key], noun, nouns);
  return joined([
    !hasFailed(task) && kindOf(task), task.combine && [task.combine].flat().join(" + "),
    count("rows", "row"), count("features", "feature"), count("classes", "class", "classes"),
    count("groups", "group"),
  ], " · ");
}

function listings(task) {
  const row = (heading, key) => [heading, (line) => line[key], true];
  const named = (heading, key) => [heading, (line) => line[key]];
  const listing = (title, child, total, columns) => {
    const rows = lines(child);
    const count = total > rows.length ? ["first ", number(rows.length), " of ", number(total)] : rows.length;
    return rows.length > 0 && fold([title, " (", count, ")"], () => table(rows, columns));
  };
  const pairs = listing("Closest pairs with different labels", task.closest_pairs, 0, [
    ["Distance", (line) => aligned(line.distance, 6), true],
    row("Row", "row_a"), named("Class", "label_a"), named("File", "name_a"),
    row("Other row", "row_b"), named("Its class", "label_b"), named("File", "name_b")]);
  if (pairs && !task.pictures) pairs.reveal();
  const scalars = Object.entries(task)
    .filter(([, value]) => value !== null && typeof value !== "object");
  return [
    pairs,
    listing("Equal rows with different labels", task.conflicts, task.conflicting_points, [
      row("Row", "row"), named("Class", "label"), named("File", "name"),
      row("Other row", "other_row"), named("Its class", "other_label"), named("File", "other_name")]),
    listing("Repeated rows", task.duplicates, task.rows - task.distinct_rows,
      [row("Row", "row"), named("File", "name"), row("Same as", "same_as"), named("File", "same_as_name")]),
    fold("All values", () => outline(Object.fromEntries(scalars))),
    task.provenance && fold("Provenance", () =>
      outline({ ...task.provenance, ...(task.timing && { timing: task.timing }) })),
  ];
}

const taskBody = (task) => [
  remarks("Failed", task.failure), tiles(task), remarks("Warning", task.warnings),
  remarks("Note", task.note), remarks("Input", task.input_notes),
  panels(evidenceFigures(task)), listings(task),
];

function card(name, about, tasks, result, body) {
  const warnings = distinct(tasks.flatMap((task) => task.warnings ?? [])).length;
  return fold([
    html("bdi", { class: "name" }, name), html("span", { class: "about" }, about),
    warnings > 0 && html("span", { class: "badge warning" }, counted(warnings, "warning")),
    tasks.some(hasFailed) && html("span", { class: "badge failed" }, "failed"),
    html("span", { class: "result" }, result),
  ], body, { class: "card" });
}

function taskCard(task) {
  const inBits = isCombined(task) || "log10_bits" in task;
  return card(nameOf(task), sizeWords(task), [task], inBits && [difficultyWords(task), " bits"],
    () => taskBody(task));
}

const sweepCard = (name, tasks) =>
  card(name, ["sweep of ", Object.keys(tasks[0].sweep ?? {}).map(keyWords).join(", ")], tasks,
    counted(tasks.length, "point"), () => tasks.map(taskCard));

function cardFilter(cards) {
  const input = ({ target }) => {
    const wanted = target.value.toLowerCase();
    for (const one of cards) one.hidden = !one.firstChild.textContent.toLowerCase().includes(wanted);
  };
  const words = "Filter by name, kind, “warning” or “failed”";
  return html("input", { type: "search", placeholder: words, "aria-label": words, input });
}

// Gives the section, and a function that brings a task's card into view.
export function tasksSection(tasks, sweeps) {
  const cardOf = new Map(ranked(tasks).map((task) => [task, taskCard(task)]));
  const cards = [...cardOf.values(), ...[...sweeps].map(([name, own]) => sweepCard(name, own))];
  const measured = tasks.filter((task) => task.dimension_by_k);
  for (const task of tasks.length <= MOST_OPEN_CARDS ? tasks : measured.slice(0, 1)) {
    cardOf.get(task).reveal();
  }
  const show = (task) => {
    const one = cardOf.get(task);
    one.hidden = false;
    one.reveal();
    one.scrollIntoView();
  };
  const node = cards.length > 0 && section("tasks", cards.length > 1 ? "Tasks" : "Details", null,
    cards.length >= LEAST_CARDS_TO_FILTER && cardFilter(cards), cards);
  return { node, show };
}
