// What the records say about a task.

import {
  ascending, bits, distinct, groupBy, isNumber, joined, least, most, number, plain, powerOfTen, raised,
  withSpread,
} from "./words.js";

export const nameOf = (task) => String(task.task ?? task.kind ?? "task");
export const isCombined = (task) => "log10_bits_lower" in task;
export const hasFailed = (task) => "failure" in task;
export const kindOf = (task) => (isCombined(task) ? "combination" : task.kind ?? "classification");

// Adds its file to each name that two files share. A sweep that is only split over files stays one.
function tellApart(records, key) {
  const shared = [...groupBy(records, (record) => record[key]).values()]
    .filter((same) => distinct(same.map((record) => record.results_file)).length > 1).flat();
  const sweeps = new Set(shared.map((record) => record.sweep_of).filter(Boolean));
  for (const record of shared) record[key] += ` (${record.results_file})`;
  for (const record of records) {
    if (sweeps.has(record.sweep_of)) record.sweep_of += ` (${record.results_file})`;
  }
}

// Each record comes as [subject, record, file], with a file only where there are several.
export function readResults(records) {
  const [tasks, models, others] = ["task", "model", "other"].map((wanted) =>
    records.filter(([subject]) => subject === wanted)
      .map(([, record, file]) => (file ? { ...record, results_file: file } : record)));
  tellApart(tasks, "task");
  tellApart(models, "model");
  return { tasks, models, others };
}

// The paper's or the robust figure, as logarithms: {at, low, high}, any of which may be missing.
// Of replicates it is their mean, with `spread` their standard deviation and `samples` their values.
export function estimateOf(task, robust = false) {
  const key = robust ? "robust_log10_bits" : "log10_bits";
  const [at, spread] = [task[`${key}_mean`], task[`${key}_sd`]];
  if (isNumber(spread)) {
    return { at, spread, low: at - spread, high: at + spread, samples: task[`replicate_${key}`] };
  }
  if (isCombined(task)) return { low: task[`${key}_lower`], high: task[`${key}_upper`] };
  return { at: task[key], low: task[`${key}_low`], high: task[`${key}_high`] };
}

export function estimateWords({ at, low, high, spread }, decimals = 2) {
  if (isNumber(spread)) return ["10", raised(withSpread(at, spread))];
  if (isNumber(at)) return bits(at, decimals);
  return isNumber(high) ? [powerOfTen(low), " to ", powerOfTen(high)] : "not computed";
}

export const difficultyWords = (task, decimals) =>
  (hasFailed(task) ? "failed" : estimateWords(estimateOf(task), decimals));

// Hardest first; then those of 0 bits, those with no difficulty, and those that failed.
export function ranked(tasks) {
  const height = ({ at, low, high }) => (isNumber(high) ? at ?? (low + high) / 2 : at);
  return tasks.map((task) => ({ task, at: height(estimateOf(task)) }))
    .map((one) => ({ ...one, tier: hasFailed(one.task) ? 2 : isNumber(one.at) ? 0 : 1 }))
    .sort((a, b) => a.tier - b.tier || ascending(b.at, a.at)).map(({ task }) => task);
}

// Why the tasks' difficulties do not compare fairly, or nothing. `varied` names a key that may differ.
export function unlikeWarning(tasks, varied) {
  const computed = tasks.filter((task) => "log10_bits" in task || isCombined(task));
  const clause = (key, words) => {
    const values = distinct(computed.map((task) => task[key]).filter(Boolean));
    return key !== varied && values.length > 1 && [words, " (", values.every(isNumber)
      ? [number(least(values)), " to ", number(most(values))] : values.sort().join(", "), ")"];
  };
  const clauses = joined([clause("rows", "the number of rows n"), clause("error", "target error"),
    clause("convention", "convention")], " and ");
  return clauses.length > 0 && plain(["these tasks differ in ", clauses, ", so their difficulties are ",
    "not like for like. To compare them, give all the same --sample, --error and --convention."]);
}

// What the bars and bands around these estimates stand for.
export const rangeCaption = (estimates) => [
  estimates.some(({ spread }) => isNumber(spread)) &&
    "An error bar is the mean ± one standard deviation of the exponent over samples. ",
  estimates.some(({ at, high, spread }) => isNumber(at) && isNumber(high) && !isNumber(spread)) &&
    "A pale range allows for noise in the dimension and for a few wrong labels, but not for other rows. ",
];
