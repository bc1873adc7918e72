// A marker's own file. The answers are inside it, and every action stays in the browser until it is sent back.

import { counted, element } from "dom.js";
import { isForgetful, keep, kept } from "journal.js";
import { start } from "start.js";
import { announce, receive, store, takeUpKeptActions } from "store.js";

const FILE_FORMAT = 1; // merging.py reads it
const { share } = start;

let sentBack = kept("sent back") ?? 0; // how many actions the last saved file held

export const answer = async ({ question, student }) => share.answers[`${question}|${student}`];
export const notebook = async ({ student }) => share.notebooks[student].map((number) => share.cells[number]);
export const history = async () => [];

export async function connect(outlineChanged) {
  receive(share.standing);
  takeUpKeptActions();
  outlineChanged(share.outline);
  addEventListener("storage", () => {
    takeUpKeptActions();
    announce();
  });
  // A private window accepts everything and then forgets it, and a page cannot tell that it is in one.
  addEventListener("beforeunload", (event) => unsent() > 0 && event.preventDefault());
}

const unsent = () => store.pending.length - sentBack;

/** Save the file that goes back to the lecturer. It holds everything so far, so only the latest one matters. */
export function saveMarksFile() {
  const { assignment, course } = start;
  const file = {
    format: FILE_FORMAT,
    assignment,
    course,
    share: share.id,
    marker: store.marker,
    actions: store.pending,
  };
  const href = URL.createObjectURL(new Blob([JSON.stringify(file)], { type: "application/json" }));
  const download = `${assignment}-marks-${store.marker}.json`;
  element("a", { href, download }).click();
  sentBack = store.pending.length;
  keep("sent back", sentBack);
  announce();
  return download;
}

/** For the corner of the bar. */
export function status() {
  if (isForgetful) return { state: "lost", text: "Not kept" };
  if (unsent() > 0)
    return { state: "saving", text: `Kept in this browser, ${counted(unsent(), "change")} to send back` };
  return { state: "saved", text: sentBack ? "All in your saved file" : "Your work is kept in this browser" };
}
