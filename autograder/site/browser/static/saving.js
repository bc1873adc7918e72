// Saving a notebook soon after each change.
// Jupyter's own autosave cannot be set this short. On a slow machine its saves overlap, and it then takes its own last
// save for someone else's. It also counts what is typed during a save as saved.

const SAVE_MILLISECONDS = 2000;

export function keepSaved(context) {
  // Each save waits for the one before it, whoever asked for it.
  const saveNow = context.save.bind(context);
  // On a first visit, a save fails while the browser is still making its store of checkpoints. Listing them waits.
  let lastSave = context.listCheckpoints();
  context.save = () => (lastSave = lastSave.then(saveNow, saveNow));

  let hasChanged = context.model.dirty;
  context.model.contentChanged.connect(() => (hasChanged = true));

  async function saveIfChanged() {
    if (!hasChanged) return;
    hasChanged = false;
    await context.save().catch(() => {}); // Jupyter has shown a dialog that says why.
  }

  async function saveAndWait() {
    await saveIfChanged();
    setTimeout(saveAndWait, SAVE_MILLISECONDS);
  }

  setTimeout(saveAndWait, SAVE_MILLISECONDS);
  document.addEventListener("visibilitychange", saveIfChanged);
}
