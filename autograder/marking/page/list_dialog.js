// All the answers to the open question, to find one student's or to look again at all that have one item.

import { byId, element, points } from "dom.js";
import { groupsOf } from "groups.js";
import { scoreOf } from "markings.js";
import { itemsOf, markOf, questionCalled, store } from "store.js";
import { goTo, nameOf, view } from "view.js";

const MOST_ROWS = 300;
// The filter's other values are the ids of items.
const EVERY_ANSWER = "";
const NOT_MARKED = "?";
const [dialog, search, filter] = ["list-dialog", "list-search", "list-filter"].map(byId);

export function showList() {
  const items = itemsOf(questionCalled(view.question));
  const options = [
    [EVERY_ANSWER, "Every answer"],
    [NOT_MARKED, "Not marked"],
    ...items.map((item) => [item.id, item.text]),
  ];
  filter.replaceChildren(...options.map(([value, text]) => element("option", { value }, text)));
  search.value = "";
  drawRows();
  dialog.showModal();
}

function drawRows() {
  const question = questionCalled(view.question);
  const wanted = search.value.trim().toLowerCase();
  const rows = [];
  for (const group of groupsOf(question)) {
    const mark = markOf(question, group.students[0]);
    if (!passesFilter(group, mark.value)) continue;
    const named = group.students.find((student) => namesOf(student).includes(wanted));
    if (!named && !group.excerpt.toLowerCase().includes(wanted)) continue;
    rows.push({
      group,
      student: named ?? group.students[0],
      score: scoreOf(question, mark.value) ?? mark.automatic,
    });
  }
  const remark = rows.length > MOST_ROWS ? `And ${rows.length - MOST_ROWS} more. Search to find them.` : "";
  const last = element("li", { className: "row soft" }, rows.length ? remark : "No answer fits.");
  byId("list-rows").replaceChildren(
    ...rows.slice(0, MOST_ROWS).map(row),
    ...(last.textContent ? [last] : []),
  );
}

function passesFilter(group, marking) {
  if (filter.value === EVERY_ANSWER) return true;
  return filter.value === NOT_MARKED ? group.waiting > 0 : marking.items.includes(filter.value);
}

/** A student who asks about their mark is found by name, even while names are hidden. */
function namesOf(student) {
  const { id = "", name = "" } = store.outline.students[student] ?? {};
  return `${nameOf(student)} ${id} ${name}`.toLowerCase();
}

function row({ group, student, score }) {
  const others = group.students.length > 1 ? ` and ${group.students.length - 1} more` : "";
  const text = element(
    "span",
    { className: "grow" },
    element("span", { className: "one-line" }, group.isBlank ? "No answer" : group.excerpt),
    element("span", { className: "one-line soft" }, nameOf(student) + others),
  );
  const onclick = () => {
    dialog.close();
    goTo({ student });
  };
  return element(
    "li",
    {},
    element("button", { type: "button", className: "row", onclick }, element("b", {}, points(score)), text),
  );
}

search.addEventListener("input", drawRows);
filter.addEventListener("change", drawRows);
search.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  byId("list-rows").querySelector("button")?.click();
});
