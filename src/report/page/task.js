// One card for each task: its numbers, warnings, evidence and provenance.

import {
  aligned, counted, distinct, isNumber, joined, keyWords, lines, number, parts, percent, plain,
  powerOfTen,
} from "./words.js";
import {
  difficultyWords, estimateOf, estimateWords, hasFailed, isCombined, kindOf, nameOf, ranked,
} from "./results.js";
import { fold, html, outline, remarks, section, table } from "./dom.js";
import { panels } from "./figure.js";
import { linkTo } from "./links.js";
import { evidenceFigures } from "./evidence.js";

const MOST_OPEN_CARDS = 3;
const LEAST_CARDS_TO_FILTER = 16;

const tile = (name, value, detail, kind = "") => parts(value).length > 0 &&
  html("div", { class: `tile ${kind}` },
    html("span", {}, name), html("strong", {}, value), html("small", {}, detail));

function difficultyTile(task) {
  if (!isCombined(task) && !("log10_bits" in task)) return null;
  const range = "log10_bits_mean" in task ? ["mean of ", counted(task.replicates, "sample")]
    : Number.isFinite(task.log10_bits_high) &&
      ["range ", powerOfTen(task.log10_bits_low), " to ", powerOfTen(task.log10_bits_high)];
  return tile(joined(["Difficulty", task.error && ["at error ", number(task.error)]], " "),
    [difficultyWords(task), " bits"],
    joined([range, task.convention && `convention ${task.convention}`], " · "), "main");
}

function tiles(task) {
  const has = (key) => Number.isFinite(task[key]);
  return html("div", { class: "tiles" },
    difficultyTile(task),
    "robust_log10_bits" in task && tile("Robust figure", [estimateWords(estimateOf(task, true)), " bits"],
      ["at a margin of ", number(task.robust_margin)]),
    tile("Dimension", number(task.dimension), joined([
      has("dimension_low") && [number(task.dimension_low), " to ", number(task.dimension_high)],
      has("group_dimension") && [number(task.group_dimension), " within a group"],
      has("dimension_used") && task.dimension_used !== task.dimension &&
        ["used as ", number(task.dimension_used)]], "; ")),
    tile("Margin", number(task.margin),
      joined([task.margin_method, task.margin_rows &&
      `rows ${task.margin_rows.join(" and ")}, from 0`], "; ")),
    tile("Radius", number(task.radius), "largest norm of a row"),
    has("nn_error") && tile("Nearest-neighbour error", percent(task.nn_error),
      has("test_nn_error") && `${percent(task.test_nn_error)} on the test set`),
    tile("Distance to the test set", number(task.wasserstein), has("test_rows") &&
      [number(task.test_rows_in_training), " of ", counted(task.test_rows, "row"), " also in training"]));
}

function sizeWords(task) {
  const count = (key, noun, nouns) => isNumber(task[key]) && counted(task[key], noun, nouns);
  return joined([
    !hasFailed(task) && kindOf(task), task.combine && [task.combine].flat().join(" + "),
    isNumber(task.rows) &&
      [counted(task.rows, "row"), task.sampled_from && [" of ", number(task.sampled_from)]],
    count("features", "feature"), count("classes", "class", "classes"),
    count("groups", "group"), task.results_file,
  ], " · ");
}

function listings(task) {
  const row = (heading, key) => [heading, (line) => line[key], true];
  const named = (heading, key) => [heading, (line) => line[key]];
  const distance = ["Distance", (line) => aligned(line.distance, 6), true];
  const listing = (title, child, total, columns) => {
    const rows = lines(child);
    const count = total > rows.length ? ["first ", number(rows.length), " of ", number(total)] : rows.length;
    return rows.length > 0 && fold([title, " (", count, ")"],
      () => [table(rows, columns), html("small", {}, "Rows count from 0.")]);
  };
  const pairs = listing("Closest pairs with different labels", task.closest_pairs, 0, [
    distance, row("Row", "row_a"), named("Class", "label_a"), named("File", "name_a"),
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
    listing("Near-duplicates", task.near_duplicates, task.near_duplicate_rows, [
      distance, row("Row", "row"), named("File", "name"), row("Near", "near"), named("File", "near_name")]),
    listing("Most suspect labels", task.suspects, 0, [
      ["Suspicion", (line) => aligned(line.suspicion, 3), true], row("Row", "row"), named("File", "name"),
      named("Class", "label"), named("The program’s guess", "suggested_label")]),
    listing("Test rows at or near a training row", task.leaks, task.leak_count, [
      distance, row("Test row", "test_row"), named("Class", "test_label"), named("File", "test_name"),
      row("Training row", "row"), named("Its class", "label"), named("File", "name")]),
    fold("All values", () => outline(Object.fromEntries(scalars))),
    task.provenance && fold("Provenance", () =>
      outline({ ...task.provenance, ...(task.timing && { timing: task.timing }) })),
  ];
}

const taskBody = (task) => [
  remarks("Failed", task.failure), tiles(task), remarks("Warning", task.warnings),
  remarks("Note", task.note), remarks("Input", task.input_notes),
  panels(evidenceFigures(task)), listings(task),
  html("p", {}, html("a", { href: linkTo(task) }, "Link to this task")),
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

// `pointCards` is filled when the card is first opened.
function sweepCard(name, tasks, pointCards) {
  const options = Object.keys(tasks[0].sweep ?? {}).map(keyWords).join(", ");
  const files = distinct(tasks.map((task) => task.results_file));
  return card(name, joined([`sweep of ${options}`, files.length === 1 && files[0]], " · "), tasks,
    counted(tasks.length, "point"),
    () => tasks.map((task) => pointCards.set(task, taskCard(task)).get(task)));
}

function cardFilter(cards) {
  const status = html("p", { class: "about", role: "status" });
  const input = ({ target }) => {
    const wanted = target.value.trim().toLowerCase();
    for (const one of cards) one.hidden = !one.firstChild.textContent.toLowerCase().includes(wanted);
    const count = cards.filter((one) => !one.hidden).length;
    status.textContent = wanted && (count === 0 ? `No task matches “${target.value.trim()}”.`
      : plain([number(count), " of ", number(cards.length), " shown."]));
    status.dispatchEvent(new Event("revealed", { bubbles: true }));
  };
  const words = "Filter by name, kind, “warning” or “failed”";
  return [html("input", { type: "search", placeholder: words, "aria-label": words, input }), status];
}

// Gives the section, and a function that opens a task's card and gives it.
export function tasksSection(tasks, sweeps) {
  const cardOf = new Map(ranked(tasks).map((task) => [task, taskCard(task)]));
  const sweepCards = new Map([...sweeps].map(([name, own]) => [name, sweepCard(name, own, cardOf)]));
  const cards = [...cardOf.values(), ...sweepCards.values()];
  const measured = tasks.filter((task) => task.dimension_by_k);
  for (const task of tasks.length <= MOST_OPEN_CARDS ? tasks : measured.slice(0, 1)) {
    cardOf.get(task).reveal();
  }
  const show = (one) => {
    one.hidden = false;
    one.reveal();
    return one;
  };
  const open = (task) => {
    if ("sweep_of" in task) show(sweepCards.get(task.sweep_of));
    return show(cardOf.get(task));
  };
  const node = cards.length > 0 && section("tasks", cards.length > 1 ? "Tasks" : "Details", null,
    cards.length >= LEAST_CARDS_TO_FILTER && cardFilter(cards), cards);
  return { node, open };
}
