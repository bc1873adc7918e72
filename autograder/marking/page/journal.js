// The actions that the gradebook does not have yet, kept in the browser so that they survive closing it.
// Each has a key of its own, so two tabs never overwrite each other's.

import { start } from "start.js";

const PREFIX = `lenses/${start.course}/${start.share?.id ?? "server"}/`;
const ACTIONS = `${PREFIX}action/`;

/** Whether the browser has refused to keep something, as it does when it is full or set to keep nothing. */
export let isForgetful = false;

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    isForgetful = true;
    return null;
  }
}

export function keptActions() {
  const keys = withStorage((storage) => Object.keys(storage).filter((key) => key.startsWith(ACTIONS))) ?? [];
  const actions = keys.map((key) => JSON.parse(localStorage.getItem(key)));
  return actions.sort((one, other) => Date.parse(one.time) - Date.parse(other.time));
}

export const keepAction = (action) => keep(`action/${action.id}`, action);

export const forgetAction = (action) => withStorage((storage) => storage.removeItem(ACTIONS + action.id));

export const keep = (name, value) =>
  withStorage((storage) => storage.setItem(PREFIX + name, JSON.stringify(value)));

export const kept = (name) => withStorage((storage) => JSON.parse(storage.getItem(PREFIX + name)));
