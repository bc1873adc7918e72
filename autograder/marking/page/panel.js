// The right of the page: the score, the rubric and the comments of the answer on the sheet.

import {
  button,
  byId,
  element,
  html,
  keyCap,
  points,
  redraw,
  setText,
  signedPoints,
  toast,
  typedNumber,
  when,
} from "dom.js";
import { editItem } from "item_dialog.js";
import {
  plainScore,
  reusableComments,
  scoreOf,
  scoringItems,
  startingPoints,
  toggled,
  withScore,
} from "markings.js";
import { act, markOf, sameValue, store } from "store.js";
import { changeMark, lastMarking, markChange, view } from "view.js";

export const ITEM_KEYS = [..."123456789"];
export const COMMENT_KEYS = [..."QWERTY"];
const TYPING_PAUSE_MILLISECONDS = 1500;

export function drawPanel() {
  const isShown = Boolean(view.sheet?.question.written);
  byId("panel").hidden = !isShown;
  if (!isShown) return;
  const { question, students } = view.sheet;
  const mark = markOf(question, students[0]);
  const score = scoreOf(question, mark.value);
  fill(byId("score"), score === null ? "" : points(score));
  fill(byId("comment"), mark.value.comment);
  byId("score").placeholder = points(mark.automatic);
  setText(byId("out-of"), `/ ${points(question.points)}`);
  setText(byId("given"), aboutMark(question, mark));
  byId("same").disabled = !lastMarking(question);
  drawItems(byId("items"), question, scoringItems(question), ITEM_KEYS, mark.value);
  drawItems(byId("comments"), question, reusableComments(question), COMMENT_KEYS, mark.value);
  drawPlainScores(question, score);
  pointOutOthersChange(`${question.key}|${students[0]}`, mark);
}

let lastDrawn = {};

/** Otherwise a key that was meant to put an item on could take off the one that someone else has just put on. */
function pointOutOthersChange(answer, { value, by }) {
  const hasChanged = lastDrawn.answer === answer && !sameValue(lastDrawn.value, value);
  if (hasChanged && by && by !== store.marker)
    toast(`This answer's mark has just changed. It is now from ${by}.`);
  lastDrawn = { answer, value };
}

function fill(field, text) {
  if (document.activeElement !== field) field.value = text;
}

function aboutMark(question, { value, by, at, automatic, extraCredit }) {
  const parts = [];
  if (value.base !== null) parts.push(at ? `Marked by ${by}, ${when(at)}.` : `Marked in ${by}.`);
  else if (automatic === null)
    parts.push(startingPoints(question) ? "Not marked. Items take points off." : "Not marked.");
  if (value.adjustment) parts.push(`Adjusted by ${signedPoints(value.adjustment)}.`);
  if (extraCredit) parts.push(`Formgrader adds ${points(extraCredit)} of extra credit.`);
  return parts.join(" ");
}

function drawItems(list, question, items, keys, marking) {
  redraw(list, [question.key, items], () => items.map((item, position) => itemRow(item, keys[position])));
  items.forEach((item, position) => {
    list.children[position].firstChild.setAttribute("aria-pressed", marking.items.includes(item.id));
  });
}

function itemRow(item, key) {
  const toggle = element(
    "button",
    { type: "button", className: "item", onclick: () => toggleItem(item) },
    key && keyCap(key),
    item.html ? html("span", item.html) : element("span", {}, item.text),
    item.points !== null && element("b", { "data-sign": Math.sign(item.points) }, signedPoints(item.points)),
  );
  const edit = button("", () => editItem(view.sheet.question, item), { className: "quiet edit" });
  edit.setAttribute("aria-label", `Edit: ${item.text}`);
  return element("li", {}, toggle, edit);
}

const toggleItem = (item) => changeMark((question, marking) => toggled(question, marking, item));

/** Without a rubric, a number key is the score itself. */
function plainScores(question) {
  if (scoringItems(question).length) return [];
  return ITEM_KEYS.map(Number).filter((score) => score <= question.points);
}

function drawPlainScores(question, given) {
  const scores = plainScores(question);
  const box = byId("plain-scores");
  redraw(box, scores, () =>
    scores.map((score) =>
      button(score === 1 ? "1 point" : `${score} points`, () => givePlain(score), { key: score }),
    ),
  );
  scores.forEach((score, position) => box.children[position].setAttribute("aria-pressed", score === given));
}

export const givePlain = (score) => changeMark((question, marking) => plainScore(question, marking, score));

/** Do what a number key, or the key of a reusable comment, stands for. */
export function pressItemKey(key) {
  const { question } = view.sheet;
  const item =
    scoringItems(question)[ITEM_KEYS.indexOf(key)] ?? reusableComments(question)[COMMENT_KEYS.indexOf(key)];
  if (item) toggleItem(item);
  else if (plainScores(question).includes(Number(key))) givePlain(Number(key));
  else toast(`Nothing is on the key ${key} for this question.`);
}

/** The score that was typed, null for none, or undefined after saying why it cannot be one. */
export function typedScore(question, text) {
  if (!text.trim()) return null;
  const score = typedNumber(text);
  if (score >= 0 && score <= question.points) return score;
  toast(`The points were not changed. They have to be a number from 0 to ${points(question.points)}.`);
  return undefined;
}

function watchScore(field) {
  let sheet;
  field.addEventListener("focus", () => {
    sheet = view.sheet;
    field.select();
  });
  field.addEventListener("change", () => {
    const score = typedScore(sheet.question, field.value);
    if (score !== undefined) changeMark((question, marking) => withScore(question, marking, score), sheet);
  });
  field.addEventListener("blur", drawPanel);
}

function watchComment(field) {
  let sheet;
  let seen; // the comment that the typing started from
  let isEdited = false;
  let timer;
  function save() {
    clearTimeout(timer);
    if (!isEdited) return;
    isEdited = false;
    const { question, students, digest } = sheet;
    const comment = field.value.toWellFormed();
    const changes = students.map((student) => {
      const { value } = markOf(question, student);
      // Starting from what was seen makes it a conflict if someone else has written a comment meanwhile.
      const before = student === students[0] ? { ...value, comment: seen } : value;
      return markChange(question, student, digest, { ...value, comment }, before);
    });
    seen = comment;
    act(changes);
  }
  field.addEventListener("focus", () => {
    sheet = view.sheet;
    seen = markOf(sheet.question, sheet.students[0]).value.comment;
    field.readOnly = sheet.digest === null;
  });
  field.addEventListener("input", () => {
    isEdited = true;
    clearTimeout(timer);
    timer = setTimeout(save, TYPING_PAUSE_MILLISECONDS);
  });
  field.addEventListener("blur", save);
  addEventListener("pagehide", save);
}

watchScore(byId("score"));
watchComment(byId("comment"));
