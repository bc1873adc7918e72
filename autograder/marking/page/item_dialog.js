// Adding, editing and removing a rubric item or a reusable comment.

import { byId, counted, points, typedNumber } from "dom.js";
import { toggled } from "markings.js";
import { act, markOf, randomId } from "store.js";
import { start } from "start.js";
import { changeMark } from "view.js";

const dialog = byId("item-dialog");
const [textField, pointsField] = [byId("item-text"), byId("item-points")];

/** A new item or reusable comment, which then goes on the answer that is open. */
export function addItem(question, hasPoints) {
  open(question, hasPoints, null, (after) => {
    const id = randomId();
    act([{ kind: "item", question: question.key, target: id, before: null, after }]);
    changeMark((_, marking) => toggled(question, marking, { ...after, id }));
  });
  byId("item-reach").textContent = "It goes on this answer now, and gets a key for the others.";
}

export function editItem(question, { id, text, points }) {
  const before = { text, points };
  open(question, points !== null, before, (after) => {
    act([{ kind: "item", question: question.key, target: id, before, after }]);
  });
  const students = question.groups.flatMap((group) => group.students);
  const holders = students.filter((student) => markOf(question, student).value.items.includes(id));
  const others = start.share ? " The other markers' answers change too, when yours are merged." : "";
  byId("item-reach").textContent =
    `A change reaches all who have it: ${counted(holders.length, "student")} so far.${others}`;
}

function open(question, hasPoints, item, save) {
  byId("item-title").textContent =
    `${item ? "Edit" : "Add"} a ${hasPoints ? "rubric item" : "reusable comment"}`;
  textField.value = item?.text ?? "";
  pointsField.value = item && hasPoints ? points(item.points) : "";
  byId("item-points-row").hidden = !hasPoints;
  byId("item-remove").hidden = !item;

  function checkPoints() {
    const most = points(question.points);
    const fits = !hasPoints || Math.abs(typedNumber(pointsField.value)) <= question.points;
    pointsField.setCustomValidity(fits ? "" : `Give a number from −${most} to ${most}.`);
  }
  function finish(after) {
    dialog.close();
    save(after);
  }
  pointsField.oninput = checkPoints;
  checkPoints();
  byId("item-remove").onclick = () => finish(null);
  byId("item-form").onsubmit = (event) => {
    event.preventDefault();
    finish({
      text: textField.value.trim().toWellFormed(),
      points: hasPoints ? typedNumber(pointsField.value) : null,
    });
  };
  dialog.showModal();
}
