// Where answers come from, and those that have been fetched ahead so that the next one shows at once.

import * as server from "server.js";
import * as share from "share.js";
import { start } from "start.js";
import { announce } from "store.js";

const MOST_KEPT = 200;
const RETRY_MILLISECONDS = 2000;

export const source = start.share ? share : server;

const fetched = new Map();
let generation = 0;

/** Everything has to be fetched again. Until that is done, the earlier version is still shown. */
export function expireFetched() {
  generation += 1;
}

/** An "answer" or the "evidence", or undefined while it is on its way. Its arrival is announced if it is `shown`. */
export function lookUp(kind, query, shown = true) {
  const key = JSON.stringify([kind, query]);
  if (!fetched.has(key)) fetched.set(key, {});
  const slot = fetched.get(key);
  slot.isAwaited ||= shown;
  if (slot.generation !== generation) {
    slot.generation = generation;
    source[kind](query).then(
      (value) => arrive(slot, value),
      () => retryLater(slot),
    );
  }
  if (fetched.size > MOST_KEPT) fetched.delete(fetched.keys().next().value);
  return slot.value;
}

function arrive(slot, value) {
  slot.value = value;
  if (value.digest === null) retryLater(slot); // a regrade may be replacing the notebook just now
  if (slot.isAwaited) announce();
}

function retryLater(slot) {
  setTimeout(() => {
    slot.generation = null;
    if (slot.isAwaited) announce();
  }, RETRY_MILLISECONDS);
}
