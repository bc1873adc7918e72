// Everything that needs a person's decision: conflicts, marks that are stale, and flags.
// A matter has a `title`, `lines` that give the cause, and `choices`, of which A accepts and O overrules.

import { byId, counted, html, points, when } from "dom.js";
import { plainScore, scoreOf } from "markings.js";
import { act, decisionOn, entry, itemsOf, markOf, questionCalled, marksEverStale, store } from "store.js";
import { changeMark, confirmMark, markChange, view } from "view.js";

export function matters() {
  // A mark that has been confirmed stays in the list, as done.
  const stale = marksEverStale().filter(
    ({ question, student }) => questionCalled(question) && store.outline.students[student],
  );
  const { flagged, remarks } = store.outline;
  return [
    ...store.conflicts.map(conflict),
    ...stale.map(staleMark),
    ...flagged.map(flag),
    ...remarks.map(remark),
  ];
}

export function decision(id, verdict) {
  return {
    kind: "decision",
    question: "",
    target: id,
    before: decisionOn(id)?.value ?? null,
    after: verdict,
  };
}

/** The choice that settles these flags or conflicts and changes nothing else. */
function accepting(label, ...ids) {
  return { label, key: "A", goesOn: true, run: () => act(ids.map((id) => decision(id, "accepted"))) };
}

function outcome(id) {
  const { value, by } = decisionOn(id) ?? {};
  return value ? `${value === "accepted" ? "Accepted" : "Overruled"} by ${by}.` : "";
}

function focusScore() {
  const field = view.sheet?.question.written
    ? byId("score")
    : byId("evidence").querySelector(".first .points input");
  field?.focus();
}

function flag({ student, graded, causes }) {
  const automatic = store.outline.questions.filter((question) => !question.written);
  const unscored = automatic.filter((question) => {
    const mark = entry({ kind: "mark", question: question.key, target: student });
    return graded && mark && mark.automatic === null && mark.value.base === null;
  });
  const lines = causes.map((cause) => html("span", cause.html));
  const accept = accepting("Accept as it stands", ...causes.map((cause) => cause.id));
  const overrule = { label: "Overrule a score", key: "O", run: focusScore };
  if (!graded)
    lines.push("There is no score to overrule, and no export gives one. Ask for a new file, and grade that.");
  if (unscored.length)
    lines.push(`Give points for ${unscored.map((one) => one.title).join(", ")}, or mend the check.`);
  const isDecided = causes.every((cause) => outcome(cause.id));
  return {
    id: `flag|${student}`,
    student,
    title: graded ? "Flagged by the grader" : "Not graded",
    lines,
    flags: causes.map((cause) => cause.id),
    outcome: isDecided && !unscored.length ? outcome(causes[0].id) : "",
    choices: [!unscored.length && accept, graded && overrule].filter(Boolean),
  };
}

function remark({ id, title, lines }) {
  return {
    id,
    title,
    lines: lines.map((line) => html("span", line)),
    outcome: outcome(id),
    choices: [accepting("Accept", id)],
  };
}

function staleMark({ question: key, student }) {
  const question = questionCalled(key);
  const { value, by, automatic } = markOf(question, student);
  const settled = value.stale ? "" : `Settled by ${by}.`;
  const matter = { id: `stale|${key}|${student}`, student, question, outcome: settled };
  const keep = { label: "Keep the mark", key: "A", goesOn: true, run: confirmMark };
  const given = `The mark: ${markingInWords(question, value)}`;
  if (question.written) {
    return {
      ...matter,
      title: "Changed since it was marked",
      lines: [`In “${question.title}”, the answer, the points or an item of this mark has changed.`, given],
      choices: [keep, { label: "Mark it again", key: "O", run: focusScore }],
    };
  }
  const withdraw = () => changeMark((_, marking) => plainScore(question, marking, null));
  return {
    ...matter,
    title: "Changed since it was overruled",
    lines: [
      `The code or the question “${question.title}” has changed.`,
      given,
      `The checks now give ${points(automatic)} of ${points(question.points)}.`,
    ],
    choices: [keep, { label: "Take what the checks give", key: "O", goesOn: true, run: withdraw }],
  };
}

function conflict({ id, by, at, cause, changes }) {
  const [change] = changes;
  const question = questionCalled(change.question);
  const isMark = change.kind === "mark";
  const dismiss = accepting("Accept what is saved", id);
  const matter = { id, title: CONFLICT_TITLES[cause], outcome: outcome(id), choices: [dismiss] };
  if (!question || (isMark && !store.outline.students[change.target]) || cause === "gone") {
    return {
      ...matter,
      lines: [`${by} marked something on ${when(at)} that is no longer in the gradebook.`],
    };
  }
  const inWords = (value) => (isMark ? markingInWords(question, value) : itemInWords(value));
  const saved = entry(change) ?? { value: null };
  const lines = [
    `In “${question.title}”${changes.length > 1 ? `, for ${counted(changes.length, "student")}` : ""}.`,
    `Saved${saved.by ? `, from ${saved.by}` : ""}: ${inWords(saved.value)}`,
    `Not saved, from ${by} on ${when(at)}: ${inWords(change.after)}`,
  ];
  const overrule = () => act([...changes.map((one) => madeAgain(question, one)), decision(id, "overruled")]);
  if (cause !== "unfit")
    matter.choices.push({ label: `Overrule with ${by}'s`, key: "O", goesOn: true, run: overrule });
  if (!isMark) return { ...matter, lines };
  const since = cause === "changed" ? change.answer : undefined;
  return {
    ...matter,
    lines,
    question,
    student: change.target,
    students: changes.map((one) => one.target),
    since,
  };
}

const CONFLICT_TITLES = {
  conflict: "Two people changed the same thing",
  changed: "Marked before the answer changed",
  gone: "No longer in the gradebook",
  unfit: "More points than the question has",
};

/** A refused change, starting now from what is saved, and for the answer that is on the screen. */
function madeAgain(question, change) {
  if (change.kind !== "mark") return { ...change, before: entry(change)?.value ?? null };
  return markChange(question, change.target, view.sheet.digest ?? change.answer, {
    ...change.after,
    stale: false,
  });
}

function markingInWords(question, marking) {
  const score = marking ? scoreOf(question, marking) : null;
  const items = itemsOf(question).filter((item) => marking?.items.includes(item.id));
  const said = [...items.map((item) => item.text), marking?.comment]
    .filter(Boolean)
    .map((text) => `“${text}”`);
  return [score === null ? "no score." : `${points(score)} of ${points(question.points)}.`, ...said].join(
    " ",
  );
}

export function itemInWords(item) {
  if (!item) return "no such item.";
  return item.points === null ? `“${item.text}”` : `“${item.text}” (${points(item.points)})`;
}
