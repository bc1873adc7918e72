// The bar above a notebook: running, restarting, downloading, and news of a later edition.
import { isAnswer, moveWork } from "./editions.js";
import { keepSaved } from "./saving.js";

const SITE = new URL("../../", import.meta.url);
const FILES = new URL("../files/", import.meta.url);
const KERNEL_PLUGIN = "@jupyterlite/pyodide-kernel-extension:kernel";
// A handout links here when it does not know the book's address.
const LOCAL_BOOK = "_build/html/";
const POLL_MILLISECONDS = 100;

const element = (id) => document.getElementById(id);
const fileName = (path) => path.split("/").pop();
const encodePath = (path) => path.split("/").map(encodeURIComponent).join("/");

// Jupyter sends no event that a script outside it could wait for.
async function openedNotebook() {
  while (!window.jupyterapp?.shell.currentWidget?.context) {
    await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
  }
  const { context } = window.jupyterapp.shell.currentWidget;
  await context.ready;
  return context;
}

const context = await openedNotebook();
const { commands, serviceManager } = window.jupyterapp;
const session = context.sessionContext;
const published = () => context.model.getMetadata("published");

function report(trouble) {
  element("trouble").textContent = trouble;
  element("trouble").hidden = false;
}

// It takes what is on the screen, so it works even when the browser refuses to save.
function download() {
  const text = JSON.stringify(context.model.toJSON(), null, 1);
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download: fileName(context.path) }).click();
}

let lastRestart;

function restartPython() {
  lastRestart = session.restartKernel();
  return lastRestart;
}

// A cell that is sent while Python restarts can be dropped along with those that were still waiting.
async function runAll() {
  await Promise.allSettled([session.ready, lastRestart]);
  await commands.execute("notebook:run-all-cells");
}

function showPythonState() {
  const isUp = ["idle", "busy"].includes(session.kernelDisplayStatus);
  const text = isUp ? "Python is ready." : "Python is starting. The first visit can take a minute.";
  // A screen reader would read it out again for every cell that runs.
  if (element("python-state").textContent !== text) element("python-state").textContent = text;
}

// Jupyter itself says nothing when Python cannot be fetched: cells just wait for ever.
async function checkPythonCanBeFetched() {
  const settings = JSON.parse(element("jupyter-config-data").textContent).litePluginSettings;
  const address = new URL(settings[KERNEL_PLUGIN].pyodideUrl, location.href);
  const response = await fetch(address).catch(() => null);
  if (!response?.ok) {
    report(`Python could not be fetched from ${address.host}. Check your connection, then reload.`);
  }
}

// The notebook as the site has it now, or null if it is the reader's own, is withdrawn or cannot be reached.
async function latestEdition() {
  if (!published()) return null;
  const address = new URL(encodePath(published().path), FILES);
  const response = await fetch(address, { cache: "no-cache" }).catch(() => null);
  return response?.ok ? response.json() : null;
}

async function lookForNewEdition() {
  const latest = await latestEdition();
  element("republished").hidden = !latest || latest.metadata.published.edition === published().edition;
}

// Save the notebook under a dated name, as a file that is no longer told of new editions. Gives its path.
async function keepCopy(notebook) {
  const time = new Date().toISOString().slice(0, 19).replace("T", " ").replaceAll(":", ".");
  const path = context.path.replace(/\.ipynb$/, "") + ` until ${time} UTC.ipynb`;
  const content = structuredClone(notebook);
  delete content.metadata.published;
  await serviceManager.contents.save(path, { type: "notebook", format: "json", content });
  return path;
}

async function moveToNewEdition() {
  element("republished").hidden = true;
  const latest = await latestEdition();
  if (!latest) throw new Error("the site did not send it");
  const mine = context.model.toJSON();
  const earlier = await keepCopy(mine);
  const { notebook, reworded } = moveWork(mine, latest);
  context.model.fromJSON(notebook);
  await context.save();

  element("earlier").href = `index.html?path=${encodePath(earlier)}`;
  element("reworded").hidden = reworded.length === 0;
  element("reworded").querySelector("b").textContent = reworded.join(", ");
  element("updated").hidden = false;
  await restartPython(); // It still holds the old edition's self-check.
}

function mendLink(event) {
  const link = event.target.closest?.("a[href]");
  if (!link) return;
  if (link.href.startsWith("data:") && link.download) {
    link.download = fileName(link.download); // Jupyter's own Download puts the folders into the name.
  } else if (link.href.startsWith(location.origin) && link.href.includes(LOCAL_BOOK)) {
    link.href = new URL(link.href.split(LOCAL_BOOK).pop(), SITE);
    link.target = "_blank";
    link.dataset.toBook = "true";
  }
  if (link.dataset.toBook) event.stopPropagation(); // Jupyter would look for the page among the reader's files.
}

element("download").onclick = download;
element("restart").onclick = restartPython;
element("run-all").onclick = runAll;
element("update").onclick = () =>
  moveToNewEdition().catch((error) => report(`The new version did not open (${error.message}). Reload to try again.`));
for (const kind of ["pointerdown", "click"]) document.addEventListener(kind, mendLink, { capture: true });
session.statusChanged.connect(showPythonState);
session.connectionStatusChanged.connect(showPythonState);
document.addEventListener("visibilitychange", () => document.hidden || lookForNewEdition());

if (published()) element("back").href = new URL(encodePath(published().page), SITE);
element("download").textContent = `Download ${fileName(context.path)}`;
if (context.model.toJSON().cells.some(isAnswer)) {
  element("handing-in").hidden = false;
  // A browser that is short of space may delete the work without asking, unless it has granted this request.
  navigator.storage?.persist();
}
element("bar").hidden = false;
// Jupyter lays itself out again only when the window changes size.
new ResizeObserver(() => dispatchEvent(new Event("resize"))).observe(element("bar"));

keepSaved(context);
showPythonState();
checkPythonCanBeFetched();
lookForNewEdition();
