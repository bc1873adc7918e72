// What is known about a flagged submission, with a box for overruling each automatic score.

import { button, byId, element, html, points, redraw } from "dom.js";
import { plainScore, scoreOf } from "markings.js";
import { decision } from "matters.js";
import { typedScore } from "panel.js";
import { lookUp } from "source.js";
import { act, announce, entry, markOf, questionCalled } from "store.js";
import { goTo, markChange, view, writtenQuestions } from "view.js";

const BYTES_IN_A_KILOBYTE = 1000;

/** With no matter, the box is emptied. */
export function drawEvidence(matter) {
  const box = byId("evidence");
  const evidence = matter && lookUp("evidence", { student: matter.student, names: view.showsNames });
  redraw(box, [matter?.id, matter?.flags, evidence], () => (evidence ? parts(matter, evidence) : []));
  for (const row of box.querySelectorAll("tr[data-question]")) fillRow(row, matter.student);
}

function parts(matter, { questions, failedCells, code, files }) {
  const section = (title, content) => [
    element("h3", {}, title),
    element("div", { className: "paper" }, content),
  ];
  const automatic = questions
    .filter(({ key }) => questionCalled(key))
    .map((said) => automaticRow(matter, said));
  const written = writtenQuestions().filter(({ key }) =>
    entry({ kind: "mark", question: key, target: matter.student }),
  );
  const rows = [...automatic, ...written.map((question) => writtenRow(question, matter.student))];
  // The O key goes to the question that the matter is about, or else to the first that lost points.
  const first = automatic.find((row) => row.dataset.question === matter.question?.key);
  (first ?? automatic.find((row) => row.classList.contains("lost")) ?? automatic[0])?.classList.add("first");
  const sizes = files.map(({ name, bytes }) => `${name} (${Math.ceil(bytes / BYTES_IN_A_KILOBYTE)} kB)`);
  return [
    ...(rows.length ? section("The scores", element("table", {}, element("tbody", {}, ...rows))) : []),
    ...(failedCells ? section("Cells that failed", html("div", failedCells)) : []),
    ...(code ? section("The student's code", html("div", code)) : []),
    ...section("Files that were handed in", sizes.join(", ") || "None."),
  ];
}

function automaticRow({ student, flags = [] }, { key, digest, said, hint }) {
  const question = questionCalled(key);
  const save = (after, alsoSettles) => {
    const overruled = alsoSettles ? flags.map((id) => decision(id, "overruled")) : [];
    act([markChange(question, student, digest, after), ...overruled]);
  };
  const score = element("input", { inputMode: "decimal", "aria-label": `Points for ${question.title}` });
  score.onfocus = () => score.select();
  score.onblur = announce; // so that a score which was turned down is replaced by the real one
  score.onchange = () => {
    const typed = typedScore(question, score.value);
    if (typed !== undefined)
      save(plainScore(question, markOf(question, student).value, typed), typed !== null);
  };
  const why = element("input", { className: "why", maxLength: 20000, placeholder: "Tell the student why" });
  why.setAttribute("aria-label", `Comment on ${question.title}`);
  why.onchange = () => save({ ...markOf(question, student).value, comment: why.value.toWellFormed() }, false);
  const explanation = element(
    "td",
    {},
    html("div", `${said} ${hint}`),
    element("div", { className: "soft by" }),
    why,
  );
  const className = markOf(question, student).automatic === question.points ? "" : "lost";
  return questionRow(question, className, explanation, score);
}

function writtenRow(question, student) {
  const open = () => goTo({ queue: "answers", question: question.key, student });
  return questionRow(
    question,
    "",
    element("td", {}, button("Open the written answer", open)),
    element("span"),
  );
}

function questionRow(question, className, explanation, score) {
  const title = element("th", { scope: "row" }, question.title);
  const outOf = element("td", { className: "points" }, score, ` / ${points(question.points)}`);
  return element("tr", { className, "data-question": question.key }, title, explanation, outOf);
}

function fillRow(row, student) {
  const question = questionCalled(row.dataset.question);
  const { value, automatic, by } = markOf(question, student);
  const score = scoreOf(question, value) ?? automatic;
  const field = row.querySelector(".points > *");
  if (question.written) {
    field.textContent = points(score);
    return;
  }
  const why = row.querySelector(".why");
  const isOverruled = value.base !== null;
  if (document.activeElement !== field) field.value = score === null ? "" : points(score);
  if (document.activeElement !== why) why.value = value.comment;
  why.hidden = !isOverruled && !value.comment;
  row.querySelector(".by").textContent = isOverruled
    ? `Overruled by ${by}. The checks give ${points(automatic)}.`
    : "";
}
