// The first queue: one question at a time, across the class.

import { button, byId, counted, element, redraw, toast } from "dom.js";
import { groupsOf, progressOf, takeOut } from "groups.js";
import { after, openPosition } from "queues.js";
import { answerQuery, drawAnswer, drawCallout, drawHeading } from "sheet.js";
import { lookUp } from "source.js";
import { markOf, questionCalled } from "store.js";
import { confirmMark, goTo, view, writtenQuestions } from "view.js";

const FETCHED_AHEAD = 10;

/** The open question, its groups, and the position of the open one. At first that is the first which waits. */
function here() {
  const questions = writtenQuestions();
  const question =
    questions.find(({ key }) => key === view.question) ??
    questions.find((one) => progressOf(one).waiting) ??
    questions[0];
  const groups = groupsOf(question);
  const isOpen = (group) => group.students.includes(view.student);
  const position = openPosition(groups, isOpen, (group) => group.waiting);
  if (!isOpen(groups[position])) view.student = groups[position].students[0];
  view.question = question.key;
  return { question, groups, position };
}

export function drawAnswers() {
  const { question, groups, position } = here();
  const group = groups[position];
  const shown = view.showsNames ? view.student : group.students[0];
  drawHeading(
    shown,
    `Answer ${(position + 1).toLocaleString("en")} of ${groups.length.toLocaleString("en")}`,
  );
  drawAnswer(question, group.students);
  drawCallout(calloutFor(question, group));
  drawQuestionTabs();
  fetchAhead(question, groups, position);
}

/** The answers that any one key can lead to, so that they show at once. */
function fetchAhead(question, groups, position) {
  const fetch = (itsQuestion, group) => lookUp("answer", answerQuery(itsQuestion, group.students[0]), false);
  const ahead = after(groups, position)
    .filter((one) => one.waiting)
    .slice(0, FETCHED_AHEAD);
  for (const next of [groups[position + 1], groups[position - 1], ...ahead].filter(Boolean)) {
    fetch(question, next);
  }
  for (const other of writtenQuestions().filter((one) => one !== question)) {
    const others = groupsOf(other);
    fetch(other, others.find((one) => one.waiting) ?? others[0]);
  }
}

function calloutFor(question, { students, waiting, isBlank }) {
  const { value } = markOf(question, students[0]);
  const confirm = () => {
    confirmMark();
    goOn();
  };
  if (value.stale) {
    const lines = ["Keep the mark, or mark it again."];
    const choices = [{ label: "Keep the mark", key: "A", run: confirm }];
    const title = "This answer or its question has changed since it was marked";
    return { title, lines, tone: "warning", choices };
  }
  if (students.length === 1) return null;
  const alone = { label: "Mark one alone", run: () => markAlone(question) };
  if (value.base !== null && waiting) {
    const lines = [
      `Of the ${students.length} students who gave this answer, ${waiting} still need its mark.`,
    ];
    return {
      lines,
      tone: "warning",
      choices: [{ label: "Give them this mark", key: "A", run: confirm }, alone],
    };
  }
  const what = isBlank ? "left this blank" : "gave exactly this answer";
  return {
    lines: [`${counted(students.length, "student")} ${what}. One mark goes to all.`],
    tone: "slim",
    choices: [alone],
  };
}

function markAlone(question) {
  takeOut(question, view.student);
  goTo({});
}

function drawQuestionTabs() {
  const tabs = writtenQuestions().map((question) => ({ question, ...progressOf(question) }));
  const box = byId("questions");
  redraw(
    box,
    tabs.map(({ question }) => [question.key, question.title]),
    () => tabs.map(({ question }) => questionTab(question)),
  );
  tabs.forEach(({ question, all, waiting }, position) => {
    const tab = box.children[position];
    tab.setAttribute("aria-current", question.key === view.question);
    tab.querySelector(".ring").style.setProperty("--done", all ? 1 - waiting / all : 1);
    tab.querySelector("small").textContent = `${all - waiting}/${all}`;
  });
}

function questionTab({ key, title }) {
  const tab = button(title, () => goTo({ question: key, student: null }));
  tab.prepend(element("span", { className: "ring" }));
  tab.append(element("small"));
  return tab;
}

/** To the next answer that waits for a mark, in this question or else in the next that has one. */
export function goOn() {
  const { question, groups, position } = here();
  const next = after(groups, position).find((group) => group.waiting);
  if (next) return goTo({ student: next.students[0] });
  const questions = writtenQuestions();
  const other = after(questions, questions.indexOf(question)).find((one) => progressOf(one).waiting);
  if (other) {
    goTo({ question: other.key, student: null });
    return toast(`Next question: ${other.title}`);
  }
  if (groups[position].waiting) toast("This is the only answer that still needs a mark.");
  else step(1);
}

export function step(by) {
  const { groups, position } = here();
  const next = groups[position + by];
  if (next) goTo({ student: next.students[0] });
  else toast(`This is the ${by > 0 ? "last" : "first"} answer to this question.`);
}

export function stepQuestion(by) {
  const questions = writtenQuestions();
  const next = questions[questions.indexOf(questionCalled(view.question)) + by];
  if (next) goTo({ queue: "answers", question: next.key, student: null });
}

export const answersLeft = () =>
  writtenQuestions().reduce((sum, question) => sum + progressOf(question).waiting, 0);
