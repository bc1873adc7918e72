// What the marker is looking at, and the one way to change the mark of it.

import { toast } from "dom.js";
import { act, announce, markOf, store } from "store.js";

const SHORT_ALIAS = 5;

export const view = {
  queue: "answers", // or "attention"
  question: null, // the key of the question in the queue of answers
  student: null, // a student of the group that is open there
  matter: null, // the id of what is open in the attention queue
  showsNames: false,
  // The answer on the screen: its question, the students who gave it and, once it has loaded, its digest.
  sheet: null,
  choices: [], // what the box above the answer offers
};

const lastGiven = new Map(); // by question

export function goTo(place) {
  if (document.activeElement.matches("input, textarea")) document.activeElement.blur(); // which saves what was typed
  Object.assign(view, place);
  announce();
  for (const scrolled of document.querySelectorAll("main, #work")) scrolled.scrollTop = 0;
}

export const writtenQuestions = () => store.outline.questions.filter((question) => question.groups.length);

export function nameOf(student) {
  const known = view.showsNames && store.outline.students[student];
  if (!known) return `Student ${student.slice(0, SHORT_ALIAS).toUpperCase()}`;
  return known.name ? `${known.name} (${known.id})` : known.id;
}

export function markChange(question, student, digest, after, before = markOf(question, student).value) {
  return { kind: "mark", question: question.key, target: student, before, after, answer: digest };
}

/** Give everyone on the sheet the marking that `edit` makes of the one that is shown. */
export function changeMark(edit, sheet = view.sheet) {
  if (!sheet) return;
  if (sheet.digest === null) return toast("The answer has not loaded, so it was not marked.");
  const { question, students, digest } = sheet;
  const after = edit(question, markOf(question, students[0]).value);
  if (after.base !== null) lastGiven.set(question.key, after);
  act(students.map((student) => markChange(question, student, digest, after)));
}

/** Let the mark that is shown stand, for everyone on the sheet. */
export const confirmMark = () => changeMark((_, marking) => ({ ...marking, stale: false }));

export const lastMarking = (question) => lastGiven.get(question.key);
