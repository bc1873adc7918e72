// Everything that a key or a button does. The list of keys that "?" shows is made from the same table.

import * as answers from "answers.js";
import * as attention from "attention.js";
import { askForName, sendBack, showNotebook } from "dialogs.js";
import { byId, element, toast } from "dom.js";
import { showHistory, undoLast } from "history.js";
import { addItem } from "item_dialog.js";
import { showList } from "list_dialog.js";
import { fullMarks } from "markings.js";
import { COMMENT_KEYS, givePlain, ITEM_KEYS, pressItemKey } from "panel.js";
import { start } from "start.js";
import { changeMark, goTo, lastMarking, view } from "view.js";

const inAnswers = () => view.queue === "answers";
const queue = () => (inAnswers() ? answers : attention);
const hasSheet = () => !byId("sheet").hidden;
const hasPanel = () => !byId("panel").hidden;
const hasServer = () => !start.share;
const choose = (key) => view.choices.find((choice) => choice.key === key)?.run();

function sameAsLast() {
  const last = lastMarking(view.sheet.question);
  if (last) changeMark((_, marking) => ({ ...last, comment: marking.comment, stale: false }));
  else toast("You have not marked an answer to this question yet.");
}

const onSheet = (name, keys, help, run) => ({ name, keys, help, run, when: hasSheet });
const onPanel = (name, keys, help, run) => ({ name, keys, help, run, when: hasPanel });
const always = (name, keys, help, run) => ({ name, keys, help, run, when: () => true });
const onServer = (name, keys, help, run) => ({ name, keys, help, run, when: hasServer });

const COMMANDS = [
  onPanel("item", ITEM_KEYS, "Put a rubric item on, or take it off", pressItemKey),
  onPanel("full", ["F"], "Full marks", () => changeMark(fullMarks)),
  onPanel("zero", ["0"], "No points", () => givePlain(0)),
  onPanel("same", ["S"], "The same as the last answer that you marked", sameAsLast),
  onSheet("go-on", ["Enter"], "Go on to the next that waits", () => queue().goOn()),
  onSheet("previous", ["←"], "The one before", () => queue().step(-1)),
  onSheet("following", ["→"], "The one after", () => queue().step(1)),
  always("undo", ["U"], "Undo", undoLast),
  onPanel("points", ["P"], "Type the points for this answer", () => byId("score").focus()),
  onPanel("write", ["C"], "Write a comment, and end with Esc", () => byId("comment").focus()),
  onPanel("reuse", COMMENT_KEYS, "Put a reusable comment on, or take it off", pressItemKey),
  onPanel("add-item", ["I"], "Add a rubric item", () => addItem(view.sheet.question, true)),
  onPanel("add-comment", ["K"], "Add a reusable comment", () => addItem(view.sheet.question, false)),
  onSheet("notebook", ["N"], "The whole notebook", () =>
    showNotebook(inAnswers() ? view.student : attention.openStudent()),
  ),
  onSheet("list", ["L"], "List and search the answers", () => inAnswers() && showList()),
  always("previous-question", ["["], "The question before", () => answers.stepQuestion(-1)),
  always("next-question", ["]"], "The question after", () => answers.stepQuestion(1)),
  onServer("switch", ["G"], "Go to the other queue", () =>
    goTo({ queue: inAnswers() ? "attention" : "answers" }),
  ),
  onSheet("accept", ["A"], "Accept", () => choose("A")),
  onSheet("overrule", ["O"], "Overrule", () => choose("O")),
  onServer("names", ["V"], "Show or hide names", () => goTo({ showsNames: !view.showsNames })),
  always("history", ["H"], "Who did what, and undoing any of it", () => showHistory()),
  always("help", ["?"], "This list", showHelp),
  always("show-answers", [], "", () => goTo({ queue: "answers" })),
  always("show-attention", [], "", () => goTo({ queue: "attention" })),
  always("rename", [], "", askForName),
  always("send-back", [], "", sendBack),
];
const KEY_NAMES = { ArrowLeft: "←", ArrowRight: "→", Enter: "Enter" };

function showHelp() {
  const listed = COMMANDS.filter(({ keys, when }) => keys.length && (when !== hasServer || hasServer()));
  const rows = listed.map(({ keys, help }) => {
    const caps = element("kbd", {}, keys.length > 1 ? `${keys[0]} … ${keys.at(-1)}` : keys[0]);
    return element("div", {}, element("dt", {}, caps), element("dd", {}, help));
  });
  byId("help-rows").replaceChildren(...rows);
  byId("help-dialog").showModal();
}

function keyOf(event) {
  const typed = KEY_NAMES[event.key] ?? event.key.toUpperCase();
  if (COMMANDS.some(({ keys }) => keys.includes(typed))) return typed;
  return event.code.match(/^Digit(\d)$/)?.[1]; // some keyboards need Shift for their digits
}

function onKey(event) {
  if (event.defaultPrevented) return; // a dialog has dealt with it
  // A dialog that has just closed can keep the focus for a moment.
  const target = event.target.closest("dialog") ? document.body : event.target;
  const dialog = document.querySelector("dialog[open]");
  if (dialog) {
    if (dialog.id === "notebook-dialog" && event.key.toUpperCase() === "N") dialog.close();
    return;
  }
  if (target.matches("input, textarea")) {
    const isDone = event.key === "Enter" && (target.matches("input") || event.ctrlKey || event.metaKey);
    if (isDone || event.key === "Escape") target.blur();
    return;
  }
  const isControlZ = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key === "z";
  const isBrowsers = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (isBrowsers && !isControlZ) return;
  const key = isControlZ ? "U" : keyOf(event);
  if (key === "Enter" && target.matches("button, a, summary")) return; // there it presses what has the focus
  const command = COMMANDS.find(({ keys, when }) => keys.includes(key) && when());
  if (!command) return;
  event.preventDefault();
  // A key that is held down would tick and untick at random.
  if (!event.repeat || key === "←" || key === "→") command.run(key);
}

function followLink(link, event) {
  link.target = "_blank"; // so that it does not take the marker off the page
  if (/^(https?|mailto):/i.test(link.getAttribute("href"))) return;
  event.preventDefault();
  toast("This link leads to a file beside the notebook, which cannot be opened from here.");
}

function onClick(event) {
  const link = event.target.closest("a[href]:not([download])");
  if (link) followLink(link, event);
  const pressed = event.target.closest("button, summary");
  if (!pressed) return;
  // After a click, Enter has to go on to the next answer, and not press the same button again.
  const wasByPointer = event.detail > 0;
  if (wasByPointer && !pressed.closest("dialog")) pressed.blur();
  if (pressed.matches("[data-close]")) pressed.closest("dialog").close();
  COMMANDS.find(({ name }) => name === pressed.dataset.do)?.run();
}

export function listen() {
  addEventListener("keydown", onKey);
  addEventListener("click", onClick, { capture: true });
}
