// The second queue: each matter with its cause, its evidence, and the choice to accept or overrule.

import { byId, element, redraw, setText, toast } from "dom.js";
import { drawEvidence } from "evidence.js";
import { matters } from "matters.js";
import { after, openPosition } from "queues.js";
import { drawAnswer, drawCallout, drawHeading, drawNoAnswer } from "sheet.js";
import { goTo, nameOf, view } from "view.js";

const MOST_LISTED = 100; // around the open one

const isUnsettled = (matter) => !matter.outcome;

function here() {
  const all = matters();
  const position = openPosition(all, (matter) => matter.id === view.matter, isUnsettled);
  view.matter = all[position]?.id;
  return { all, position, matter: all[position] };
}

export function drawAttention() {
  const { all, position, matter } = here();
  const { student, question, title, lines, outcome } = matter;
  const where = `${position + 1} of ${all.length} in this queue`;
  if (student) drawHeading(student, where);
  else {
    setText(byId("who"), "The whole class");
    setText(byId("where"), where);
  }
  if (question) drawAnswer(question, matter.students ?? [student], matter.since);
  else drawNoAnswer();
  drawEvidence(student && !question?.written ? matter : null);
  const choices = outcome ? [] : matter.choices.map(goingOn);
  const onward = { label: outcome ? "Next" : "Leave for later", key: "Enter", run: goOn };
  drawCallout({
    title,
    lines: outcome ? [...lines, element("b", {}, outcome)] : lines,
    tone: outcome ? "good" : "warning",
    choices: [...choices, onward],
  });
  drawList(all, position);
}

function goingOn(choice) {
  const run = () => {
    choice.run();
    if (choice.goesOn && here().matter.outcome) goOn();
  };
  return { ...choice, run };
}

function drawList(all, position) {
  const first = Math.max(0, position - MOST_LISTED / 2);
  const rows = all.slice(first, first + MOST_LISTED).map((matter) => ({
    id: matter.id,
    title: matter.title,
    about: matter.student ? nameOf(matter.student) : "",
    cause: matter.lines[0].textContent ?? matter.lines[0],
    isDone: Boolean(matter.outcome),
  }));
  const list = byId("matters");
  redraw(list, rows, () => rows.map(listRow));
  rows.forEach(({ id }, place) => list.children[place].setAttribute("aria-current", id === view.matter));
}

function listRow({ id, title, about, cause, isDone }) {
  const text = element(
    "span",
    { className: "grow" },
    element("b", { className: "one-line" }, title),
    element("span", { className: "one-line soft" }, about ? `${about} · ${cause}` : cause),
  );
  return element(
    "button",
    { type: "button", className: isDone ? "row done" : "row", onclick: () => goTo({ matter: id }) },
    text,
  );
}

/** To the next matter that is not settled. */
export function goOn() {
  const { all, position } = here();
  const next = after(all, position).find(isUnsettled);
  if (next) goTo({ matter: next.id });
  else toast("Nothing else needs attention.");
}

export function step(by) {
  const { all, position } = here();
  if (all[position + by]) goTo({ matter: all[position + by].id });
}

export const openStudent = () => here().matter?.student;
