// Starts the page, and draws it again after every change.

import { answersLeft, drawAnswers } from "answers.js";
import { drawAttention } from "attention.js";
import { drawBar } from "bar.js";
import { listen } from "commands.js";
import { byId, counted, element, redraw } from "dom.js";
import { drawEvidence } from "evidence.js";
import { matters } from "matters.js";
import { drawPanel } from "panel.js";
import { drawNoAnswer } from "sheet.js";
import { expireFetched, source } from "source.js";
import { start } from "start.js";
import { onChange, store } from "store.js";
import { view, writtenQuestions } from "view.js";

function draw() {
  const inAnswers = view.queue === "answers";
  const allMatters = start.share ? [] : matters();
  const left = { answers: answersLeft(), matters: allMatters.filter((matter) => !matter.outcome).length };
  const isEmpty = !(inAnswers ? writtenQuestions() : allMatters).length;
  byId("sheet").hidden = byId("reference").hidden = isEmpty;
  byId("questions").hidden = byId("list").hidden = !inAnswers;
  byId("matters").hidden = inAnswers;
  if (inAnswers) drawEvidence(null);
  if (isEmpty) drawNoAnswer();
  else if (inAnswers) drawAnswers();
  else drawAttention();
  drawPanel();
  drawBar(left.answers, left.matters);
  drawFinished(inAnswers ? !left.answers : !left.matters, left);
}

/** When a queue is done, say what comes next. */
function drawFinished(isDone, left) {
  const box = byId("finished");
  box.hidden = !isDone || !(store.outline.version || start.share);
  const title = view.queue === "answers" ? "No answer is waiting for a mark." : "Nothing needs attention.";
  const parts = () => [element("p", {}, element("b", {}, title)), element("p", {}, ...nextStep(left))];
  redraw(box, [title, left], parts);
}

function nextStep(left) {
  if (start.share) return ["Press Send back, and send the file that it saves."];
  if (left.answers)
    return [`There is still marking to do: ${counted(left.answers, "answer")}. Press G to go there.`];
  if (left.matters) return [`Attention still holds ${counted(left.matters, "matter")}. Press G to go there.`];
  return [
    "For the grades and the feedback, run ",
    element("code", {}, `lenses export ${start.assignment}`),
    ".",
  ];
}

function takeOutline(outline) {
  store.outline = outline;
  expireFetched();
}

onChange(draw);
await source.connect(takeOutline);
if (!writtenQuestions().length && !start.share) view.queue = "attention";
listen();
draw();
