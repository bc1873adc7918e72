// Moving a reader's work from their copy of a notebook into a newer edition of it.
// `metadata.published.cells` has the key of each cell that was published, with its text if the reader may edit it.

const keyOf = (cell) => cell.metadata.nbgrader?.grade_id || cell.id;
const textOf = (cell) => [cell.source].flat().join("");
export const isAnswer = (cell) => Boolean(cell.metadata.nbgrader?.solution);

// Without nbgrader's metadata and under a new id, so that grading cannot take it for one of the handout's cells.
function asAddedCell(cell) {
  const id = `own-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;
  return { ...cell, id, metadata: {} };
}

// An answer goes into the same question's cell. Any other cell that the reader added or changed goes after the
// cell that it followed. `reworded` lists the answers that now cover a starting text which the reader has not seen.
export function moveWork(mine, latest) {
  const original = new Map(Object.entries(mine.metadata.published.cells));
  const cells = structuredClone(latest.cells);
  const unmatched = new Map(cells.map((cell) => [keyOf(cell), cell]));
  const reworded = [];
  let previous = null;

  for (const cell of mine.cells) {
    const key = keyOf(cell);
    const startingText = original.get(key);
    const successor = unmatched.get(key);
    // A pasted copy of a cell has the same key, and counts as added.
    original.delete(key);
    unmatched.delete(key);
    previous = successor ?? previous;

    const wasLocked = startingText === null;
    if (wasLocked || textOf(cell) === startingText) continue;
    if (successor && isAnswer(successor) && successor.cell_type === cell.cell_type) {
      if (textOf(successor) !== startingText) reworded.push(key);
      successor.source = cell.source;
      if (cell.attachments) successor.attachments = cell.attachments;
    } else {
      const added = asAddedCell(cell);
      cells.splice(cells.indexOf(previous) + 1, 0, added);
      previous = added;
    }
  }
  return { notebook: { ...latest, cells }, reworded };
}
