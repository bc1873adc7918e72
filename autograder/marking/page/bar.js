// The top of the page: the queues, whether everything is saved, and notices.

import { button, byId, counted, element, redraw, setText } from "dom.js";
import { isForgetful } from "journal.js";
import { source } from "source.js";
import { start } from "start.js";
import { announce, decisionOn, store } from "store.js";
import { goTo, view } from "view.js";

const dismissed = new Set();

export function drawBar(answersLeft, mattersLeft) {
  for (const [queue, left] of [
    ["answers", answersLeft],
    ["attention", mattersLeft],
  ]) {
    byId(`show-${queue}`).setAttribute("aria-current", view.queue === queue);
    byId(`${queue}-left`).hidden = !left;
    setText(byId(`${queue}-left`), left.toLocaleString("en"));
  }
  const { state, text } = source.status();
  byId("saving").dataset.state = state;
  setText(byId("saving"), text);
  setText(byId("rename").firstChild, store.marker);
  setText(byId("names").firstChild, view.showsNames ? "Hide names" : "Show names");
  byId("send-back").hidden = !start.share;
  byId("show-attention").hidden = byId("names").hidden = Boolean(start.share);
  const shown = notices();
  redraw(byId("notices"), shown, () => shown.map(noticeRow));
}

function notices() {
  const found = [];
  const { state, problem } = store.connection;
  if (state === "lost") {
    const safety = isForgetful ? "Keep this tab open" : "Your changes are kept in this browser";
    found.push({ text: `${problem} ${safety}, and they are saved as soon as it answers.`, isBad: true });
  }
  if (isForgetful && start.share) {
    found.push({
      text: "This browser is not keeping your work. Press Send back before you close it.",
      isBad: true,
    });
  }
  const myActions = new Set(store.mine.map((action) => action.id));
  const isMine = ({ action, by }) => myActions.has(action) || by === store.marker;
  const refused = store.conflicts.filter((conflict) => isMine(conflict) && !decisionOn(conflict.id)?.value);
  if (refused.length && view.queue === "answers") {
    const why = "Someone else changed the same thing first, or the answer changed.";
    const text = `Not saved: ${counted(refused.length, "change")} of yours. ${why}`;
    found.push({ text, isBad: true, matter: refused[0].id });
  }
  return [...found, ...store.notices.filter((text) => !dismissed.has(text)).map((text) => ({ text }))];
}

function noticeRow({ text, isBad, matter }) {
  const dismiss = () => {
    dismissed.add(text);
    announce();
  };
  const parts = text.split("`").map((part, position) => (position % 2 ? element("code", {}, part) : part));
  return element(
    "p",
    { className: isBad ? "notice bad" : "notice" },
    element("span", {}, ...parts),
    matter && button("Decide", () => goTo({ queue: "attention", matter })),
    !isBad && button("Dismiss", dismiss),
  );
}
