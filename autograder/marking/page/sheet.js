// The middle and the left of the page: a student's answer, and the question that it answers.

import { button, byId, element, html, redraw, setText, toast } from "dom.js";
import { lookUp } from "source.js";
import { markOf } from "store.js";
import { nameOf, view } from "view.js";

export function answerQuery(question, student, since) {
  return { question: question.key, student, names: view.showsNames, ...(since !== undefined && { since }) };
}

export function drawHeading(student, where) {
  setText(byId("who"), nameOf(student));
  setText(byId("where"), where);
}

/** Show an answer, and make it the one that keys mark. With `since`, show what changed from that version. */
export function drawAnswer(question, students, since) {
  const answer = lookUp("answer", answerQuery(question, students[0], since));
  const before = view.sheet;
  const isSameSheet = before?.question.key === question.key && before.students[0] === students[0];
  if (isSameSheet && before.digest && answer?.digest && before.digest !== answer.digest) {
    toast("This answer has just been replaced by a new submission.");
  }
  // A blank answer's digest is empty, and null stands for one that is not there to be read.
  view.sheet = { question, students, digest: answer?.digest ?? null };
  byId("answer").hidden = false;
  byId("answer").dataset.student = answer ? students[0] : "";
  redraw(byId("answer"), [answer], () => answerParts(answer));
  drawChanges(answer, since !== undefined || markOf(question, students[0]).value.stale);
  drawQuestion(question);
}

export function drawNoAnswer() {
  view.sheet = null;
  for (const id of ["answer", "changes-box", "question"]) byId(id).hidden = true;
}

function answerParts(answer) {
  const remark = (text) => element("p", { className: "soft" }, text);
  if (!answer) return [remark("Loading…")];
  if (answer.digest === null)
    return [remark("This notebook is being graded, or needs `lenses grade` to be run again.")];
  return [
    answer.digest
      ? html("div", answer.html)
      : remark("No answer was given, so it has 0 unless you give it more."),
    answer.hasDocuments && remark("Other files were handed in too. They are at the end of the notebook."),
  ];
}

function drawChanges(answer, isWanted) {
  const changes = answer?.changes ?? "";
  byId("changes-box").hidden = !isWanted || !changes;
  redraw(byId("changes"), [changes], () => [html("span", changes)]);
}

function drawQuestion(question) {
  byId("question").hidden = !question.written;
  const parts = { prompt: question.prompt, "model-answer": question.modelAnswer, note: question.note };
  for (const [id, cleaned] of Object.entries(parts)) {
    byId(id).parentElement.hidden = !cleaned;
    redraw(byId(id), [cleaned], () => [html("div", cleaned ?? "")]);
  }
}

/**
 * The box above the answer, or none. `lines` are text or elements. Each of `choices` has a `label`, a `run` and
 * perhaps the `key` that also runs it.
 */
export function drawCallout(callout) {
  const box = byId("callout");
  view.choices = callout?.choices ?? [];
  box.hidden = !callout;
  if (!callout) return;
  const { title, lines, tone } = callout;
  box.className = `callout ${tone}`;
  const facts = [
    title,
    lines.map((line) => line.innerHTML ?? line),
    view.choices.map((choice) => choice.label),
  ];
  redraw(box, facts, () => [
    title && element("p", {}, element("b", {}, title)),
    ...lines.map((line) => element("p", {}, line)),
    view.choices.length > 0 && element("div", { className: "steps" }, ...view.choices.map(choiceButton)),
  ]);
}

function choiceButton({ label, key }, position) {
  // The button may outlast the callout that it was drawn for, so it looks its choice up when it is pressed.
  return button(label, () => view.choices[position].run(), { key, className: key === "A" ? "primary" : "" });
}
