// The whole notebook, the marker's name, and sending marks back.

import { answersLeft } from "answers.js";
import { byId, counted, html, toast } from "dom.js";
import { saveMarksFile } from "share.js";
import { source } from "source.js";
import { renameMarker, store } from "store.js";
import { nameOf, view } from "view.js";

export async function showNotebook(student) {
  const cells = student ? await source.notebook({ student, names: view.showsNames }).catch(() => null) : [];
  if (!cells) return toast("It could not be fetched.");
  if (!cells.length) return toast("There is no graded notebook to show.");
  const isHere = (cell) => cell.key === view.sheet?.question.key;
  const box = byId("notebook-cells");
  box.replaceChildren(...cells.map((cell) => html("div", cell.html, isHere(cell) ? "here" : "")));
  byId("notebook-title").textContent = `The notebook of ${nameOf(student)}`;
  byId("notebook-dialog").showModal();
  box.scrollTop = 0;
  box.querySelector(".here")?.scrollIntoView({ block: "center" });
}

export function askForName() {
  askName({
    title: "Who is marking?",
    about: "Each mark is saved with this name and the time.",
    save: "Save",
  });
}

export function sendBack() {
  const left = answersLeft();
  const state = left
    ? `You still have ${counted(left, "answer")} to mark, and can send again later.`
    : "You have marked them all.";
  const about = `${state} This saves one small file with all your marks. Send it to whoever sent you this page.`;
  askName({ title: "Send your marks back", about, save: "Save the file" }, () => {
    toast(`Saved ${saveMarksFile()} among your downloads.`);
  });
}

function askName({ title, about, save }, then = () => {}) {
  const [dialog, field] = [byId("name-dialog"), byId("marker-name")];
  byId("name-title").textContent = title;
  byId("name-about").textContent = about;
  byId("name-save").textContent = save;
  field.value = store.marker;
  byId("name-form").onsubmit = (event) => {
    event.preventDefault();
    dialog.close();
    renameMarker(field.value.trim().toWellFormed());
    then();
  };
  dialog.showModal();
  field.select();
}
