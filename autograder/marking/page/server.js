// The page's link to `lenses mark`. share.js offers the same functions to a page that has no server.

import { counted } from "dom.js";
import { keep, kept } from "journal.js";
import { announce, onChange, receive, settle, store, takeUpKeptActions } from "store.js";

const POLL_MILLISECONDS = 2000;
const SLOW_MILLISECONDS = 8000;
const UNDOABLE_AFTER_RELOAD = 200;
const ownToken = new URLSearchParams(location.search).get("token");

let cursor = "";
let wake = () => {};
let onOutline;

class Refused extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

async function ask(name, query = {}, body = undefined) {
  const response = await fetch(`/api/${name}?${new URLSearchParams(query)}`, {
    method: body ? "POST" : "GET",
    // A server that was started again has a new token, which reaches older tabs through the browser's storage.
    headers: { "X-Token": kept("token") ?? ownToken, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw new Refused(response.status, await response.text());
  return response.json();
}

export const answer = (query) => ask("answer", query);
export const notebook = (query) => ask("notebook", query);
export const evidence = (query) => ask("evidence", query);
export const history = (most) => ask("history", { most });

/** Load everything, and from then on save each action and fetch what others do. */
export async function connect(outlineChanged) {
  onOutline = outlineChanged;
  keep("token", ownToken);
  const earlier = await history(UNDOABLE_AFTER_RELOAD).catch(() => []); // the exchange then says what is wrong
  store.mine = earlier.filter((action) => action.marker === store.marker);
  takeUpKeptActions();
  await exchange();
  onChange(() => store.pending.length && store.connection.state !== "lost" && wake());
  addEventListener(
    "beforeunload",
    (event) => store.connection.state === "lost" && store.pending.length && event.preventDefault(),
  );
  keepInTouch();
}

async function keepInTouch() {
  for (;;) {
    if (!store.pending.length || store.connection.state === "lost") {
      await new Promise((resolve) => {
        wake = resolve;
        setTimeout(resolve, POLL_MILLISECONDS);
      });
    }
    await exchange();
  }
}

/** Only one exchange is out at a time, so actions arrive in order, and so do the replies. */
async function exchange() {
  const actions = [...store.pending];
  const slow = setTimeout(() => report("The server is slow to answer."), SLOW_MILLISECONDS);
  try {
    const reply = await ask("exchange", {}, { actions, cursor });
    const outline = reply.outlineVersion === store.outline.version ? null : await ask("outline");
    const hasNews = outline || actions.length || isNews(reply) || store.connection.state === "lost";
    cursor = reply.cursor;
    receive(reply);
    settle(actions);
    store.connection = { state: "saved", problem: "" };
    if (outline) onOutline(outline);
    if (hasNews) announce();
  } catch (error) {
    report(cause(error));
  } finally {
    clearTimeout(slow);
  }
}

let lastShared = "";

function isNews({ marks, shared, conflicts, notices }) {
  const before = lastShared;
  lastShared = JSON.stringify([shared, conflicts, notices]);
  return Object.keys(marks).length > 0 || lastShared !== before;
}

function cause(error) {
  if (error.status === 403) return "`lenses mark` was started again. Open the new address that it printed.";
  return error instanceof Refused
    ? error.message
    : "The connection to `lenses mark` is lost. Is it still running?";
}

function report(problem) {
  store.connection = { state: "lost", problem };
  announce();
}

/** For the corner of the bar. */
export function status() {
  const waiting = store.pending.length;
  if (store.connection.state === "lost") {
    return { state: "lost", text: waiting ? `${counted(waiting, "change")} not saved` : "Not connected" };
  }
  return waiting ? { state: "saving", text: "Saving…" } : { state: "saved", text: "Saved" };
}
