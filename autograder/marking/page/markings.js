// What each key does to a marking. Python's `Marking.score` decides the score; `scoreOf` only shows it ahead.

import { itemsOf, UNMARKED } from "store.js";

const ROUNDING = 1e6;

const rounded = (value) => Math.round(value * ROUNDING) / ROUNDING;
const within = (value, question) => Math.max(0, Math.min(value, question.points));
const sumOf = (items) => items.reduce((sum, item) => sum + item.points, 0);

export const scoringItems = (question) => itemsOf(question).filter((item) => item.points !== null);
export const reusableComments = (question) => itemsOf(question).filter((item) => item.points === null);

const ticked = (question, marking) =>
  scoringItems(question).filter((item) => marking.items.includes(item.id));
const subtotal = (question, marking) => within(marking.base + sumOf(ticked(question, marking)), question);

export function scoreOf(question, marking) {
  if (marking.base === null) return null;
  if (!ticked(question, marking).length && !marking.adjustment) return marking.base;
  return rounded(within(subtotal(question, marking) + marking.adjustment, question));
}

/** A rubric that only takes points off starts from full marks, and any other from nothing. */
export function startingPoints(question) {
  const items = scoringItems(question);
  const onlyDeducts = items.some((item) => item.points < 0) && items.every((item) => item.points <= 0);
  return onlyDeducts ? question.points : 0;
}

/** The marking with an item or a reusable comment put on, or taken off. */
export function toggled(question, marking, item) {
  const isOn = marking.items.includes(item.id);
  const items = isOn ? marking.items.filter((id) => id !== item.id) : [...marking.items, item.id].sort();
  if (item.points === null) return { ...marking, items };
  const after = { ...marking, items, stale: false };
  if (!ticked(question, after).length && marking.base === startingPoints(question)) {
    return { ...after, base: null, adjustment: 0 }; // with no item left it is unmarked, which is not the same as 0
  }
  // The first item replaces a plain score, unless it is a deduction from that score.
  const replacesScore = !ticked(question, marking).length && item.points > 0;
  return marking.base === null || replacesScore
    ? { ...after, base: startingPoints(question), adjustment: 0 }
    : after;
}

/** A score without any item, or with null no score at all. Comments stay. */
export function plainScore(question, marking, score) {
  const items = reusableComments(question)
    .map((item) => item.id)
    .filter((id) => marking.items.includes(id));
  return { ...UNMARKED, base: score, items: items.sort(), comment: marking.comment };
}

/**
 * Every item that earns points, if together they make full marks. If they make more, some exclude others, and the
 * student must not be told that all applied. Then it is a plain score.
 */
export function fullMarks(question, marking) {
  const earning = scoringItems(question).filter((item) => item.points > 0);
  if (!earning.length || rounded(sumOf(earning)) !== question.points)
    return plainScore(question, marking, question.points);
  const plain = plainScore(question, marking, 0);
  return { ...plain, items: [...plain.items, ...earning.map((item) => item.id)].sort() };
}

/** A typed score. The items stay, and the difference is an adjustment, so a later change to an item still counts. */
export function withScore(question, marking, score) {
  if (score === null || !ticked(question, marking).length) return plainScore(question, marking, score);
  return { ...marking, adjustment: rounded(score - subtotal(question, marking)), stale: false };
}

export const isWaiting = ({ value, automatic }) => value.stale || (value.base === null && automatic === null);
