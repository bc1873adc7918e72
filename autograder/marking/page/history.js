// Who did what and when, and undoing it.

import { button, byId, counted, element, points, toast, when } from "dom.js";
import { scoreOf } from "markings.js";
import { itemInWords } from "matters.js";
import { source } from "source.js";
import { act, entry, questionCalled, sameValue, store } from "store.js";
import { goTo, nameOf, view } from "view.js";

const PAGE = 100;

const isOvertaken = (action) =>
  action.changes.some((change) => !sameValue(entry(change)?.value, change.after));

function undo(action) {
  act(
    action.changes.map((change) => ({ ...change, before: change.after, after: change.before })),
    action.id,
  );
}

/** Undo this marker's latest action that still stands, and show the answer that it was about. */
export function undoLast() {
  const undone = new Set(store.mine.map((action) => action.undoes));
  const action = store.mine.findLast(({ id, undoes }) => !undoes && !undone.has(id));
  if (!action) return toast("There is nothing of yours to undo.");
  if (isOvertaken(action)) {
    store.mine = store.mine.filter(({ id }) => id !== action.id);
    return toast(`Not undone, since it has been changed again: ${inWords(action)}`);
  }
  toast(`Undone: ${inWords(action)}`);
  undo(action);
  const [{ kind, question, target }] = action.changes;
  if (view.queue === "answers" && kind === "mark" && questionCalled(question)?.written)
    goTo({ question, student: target });
}

function inWords({ changes }) {
  const [{ kind, question: key, target, before, after }] = changes;
  if (kind === "decision")
    return after ? `A matter for attention was ${after}.` : "A matter for attention was reopened.";
  const question = questionCalled(key);
  const title = question?.title ?? key;
  if (kind === "item") return `${title} · ${changes.map(itemChangeInWords).join(", ")}`;
  const marks = changes.filter((change) => change.kind === "mark");
  const who = marks.length > 1 ? counted(marks.length, "student") : nameOf(target);
  if (!question) return `${who} · ${title}`;
  const [from, to] = [before, after].map((marking) => points(scoreOf(question, marking)));
  if (from !== to) return `${who} · ${title} · ${from} → ${to}`;
  return `${who} · ${title} · ${before.stale === after.stale ? "comments or items changed" : "a mark was reviewed"}`;
}

function itemChangeInWords({ before, after }) {
  if (before && after) return `changed ${itemInWords(before)} to ${itemInWords(after)}`;
  return before ? `removed ${itemInWords(before)}` : `added ${itemInWords(after)}`;
}

export async function showHistory(most = PAGE) {
  const unsaved = [...store.pending];
  const saved = await source.history(most).catch(() => []);
  // An action may have been saved while the list was on its way, and then it is in both.
  const actions = [
    ...new Map([...saved, ...unsaved].map((action) => [action.id, action])).values(),
  ].reverse();
  const rows = actions.slice(0, most).map((action) => historyRow(action, most));
  const earlier =
    actions.length >= most &&
    element(
      "li",
      {},
      button("Show earlier", () => showHistory(most + PAGE), { className: "row" }),
    );
  const empty =
    !actions.length && element("li", { className: "row soft" }, "Nothing has been marked here yet.");
  byId("history-rows").replaceChildren(...[...rows, earlier, empty].filter(Boolean));
  if (!byId("history-dialog").open) byId("history-dialog").showModal();
}

function historyRow(action, most) {
  const about = element(
    "span",
    { className: "one-line soft" },
    `${action.undoes ? "An undo by " : ""}${action.marker}, ${when(action.time)}`,
  );
  const undoThis = () => {
    undo(action);
    showHistory(most);
  };
  const control = isOvertaken(action)
    ? element("span", { className: "soft" }, "Changed since")
    : button("Undo", undoThis);
  return element(
    "li",
    { className: "row" },
    element("span", { className: "grow" }, inWords(action), about),
    control,
  );
}
