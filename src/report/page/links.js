// A task's own address, and going there and back.

import { nameOf } from "./results.js";

export const linkTo = (task) => `#${new URLSearchParams({ task: nameOf(task) })}`;

// `open(task)` opens its card and gives it. The browser itself scrolls back.
export function followLinks(tasks, open) {
  const leftBy = new Map(); // the link last followed from each address
  const showTask = () => {
    const name = new URLSearchParams(location.hash.slice(1)).get("task");
    const task = tasks.find((one) => nameOf(one) === name);
    if (!task) return false;
    const card = open(task);
    card.scrollIntoView();
    card.firstChild.focus({ preventScroll: true });
    return true;
  };
  addEventListener("hashchange",
    () => showTask() || leftBy.get(location.hash)?.focus({ preventScroll: true }));
  addEventListener("click", ({ target }) => {
    const link = target.closest("a[href^='#task']");
    if (link?.getAttribute("href") === location.hash) showTask();
    else if (link) leftBy.set(location.hash, link);
  });
  showTask();
}
