// How the marking stands: what the gradebook holds, with this page's unsaved actions laid over it.
// model/marking.py describes actions and their changes.

import { forgetAction, keep, keepAction, kept, keptActions } from "journal.js";
import { start } from "start.js";

export const UNMARKED = { base: null, items: [], adjustment: 0, comment: "", stale: false };

export const store = {
  marker: kept("marker") ?? start.marker,
  outline: { questions: [], students: {}, flagged: [], remarks: [] },
  conflicts: [],
  notices: [],
  pending: [], // the actions that the gradebook does not have yet
  mine: [], // this marker's actions, saved or not, for undoing
  connection: { state: "saved", problem: "" },
};

const savedMarks = new Map();
let savedShared = new Map(); // items and decisions
let unsaved = new Map();
const everStale = new Map();
const revisions = new Map();
const listeners = [];

export const onChange = (listener) => listeners.push(listener);
export const announce = () => listeners.forEach((listener) => listener());

const keyOf = ({ kind, question, target }) => `${kind}|${question}|${target}`;

/** What is known of one thing: its `value`, and perhaps `by` whom and `at` what time it was set. */
export function entry(place) {
  const key = keyOf(place);
  const saved = savedMarks.get(key) ?? savedShared.get(key);
  return unsaved.has(key) ? { ...saved, ...unsaved.get(key) } : saved;
}

export function markOf(question, student) {
  const found = entry({ kind: "mark", question: question.key, target: student });
  return found ?? { value: UNMARKED, automatic: null };
}

export const decisionOn = (id) => entry({ kind: "decision", question: "", target: id });

export const questionCalled = (key) => store.outline.questions.find((question) => question.key === key);

/** A question's rubric items and reusable comments, in order. */
export function itemsOf(question) {
  const prefix = `item|${question.key}|`;
  const keys = new Set([...savedShared.keys(), ...unsaved.keys()].filter((key) => key.startsWith(prefix)));
  return [...keys].flatMap((key) => {
    const { value, html } = unsaved.get(key) ?? savedShared.get(key);
    return value ? [{ ...value, id: key.slice(prefix.length), html }] : [];
  });
}

/** The question's key and the student of each mark that has been stale since the page was opened. */
export const marksEverStale = () => [...everStale.values()];

/** A number that changes whenever any mark of the question may have. */
export const revisionOf = (question) => revisions.get(question.key);

function noteChangeIn(question) {
  revisions.set(question, (revisions.get(question) ?? 0) + 1);
}

export function sameValue(one, other) {
  if (!one || !other || typeof one !== "object") return (one ?? null) === (other ?? null);
  return Object.keys(one).every((field) => String(one[field]) === String(other[field]));
}

export function randomId() {
  return [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("");
}

/** Do something. It shows at once, and is kept in the browser until the gradebook has it. */
export function act(changes, undoes = "") {
  changes = changes.filter((change) => !sameValue(change.before, change.after));
  if (!changes.length) return;
  // Times give the order of the kept actions, so they must rise even if the clock does not.
  const latest = store.pending.length ? Date.parse(store.pending.at(-1).time) : 0;
  const time = new Date(Math.max(Date.now(), latest + 1)).toISOString();
  const action = { id: randomId(), marker: store.marker, time, changes, undoes };
  keepAction(action);
  store.pending.push(action);
  store.mine.push(action);
  layOver(action);
  announce();
}

function layOver(action) {
  for (const change of action.changes) {
    unsaved.set(keyOf(change), { value: change.after, by: action.marker, at: action.time });
    noteChangeIn(change.question);
  }
}

function setPending(actions) {
  store.pending = actions;
  unsaved = new Map();
  actions.forEach(layOver);
}

/** Take up the actions that an earlier visit, or another tab, left in the browser. */
export function takeUpKeptActions() {
  const known = new Set(store.pending.map((action) => action.id));
  const found = keptActions().filter((action) => !known.has(action.id));
  store.mine.push(...found);
  setPending([...store.pending, ...found]);
}

/** Stop laying these actions over the gradebook's values, since it has now made or refused them. */
export function settle(actions) {
  actions.forEach(forgetAction);
  actions.flatMap((action) => action.changes).forEach((change) => noteChangeIn(change.question));
  setPending(store.pending.filter((action) => !actions.includes(action)));
}

export function receive({ marks, shared, conflicts = [], notices = [] }) {
  for (const [key, mark] of Object.entries(marks)) {
    const end = key.lastIndexOf("|");
    const question = key.slice("mark|".length, end);
    savedMarks.set(key, mark);
    noteChangeIn(question);
    if (mark.value.stale) everStale.set(key, { question, student: key.slice(end + 1) });
  }
  savedShared = new Map(Object.entries(shared));
  Object.assign(store, { conflicts, notices });
}

export function renameMarker(name) {
  store.marker = name;
  keep("marker", name);
  announce();
}
