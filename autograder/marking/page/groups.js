// Identical answers, which are marked together.

import { isWaiting } from "markings.js";
import { markOf, revisionOf, sameValue, UNMARKED } from "store.js";

const takenOut = new Set();
const worked = new WeakMap(); // by question; in a large class, grouping again for each drawing would be felt

/** From now on this student's answer is marked by itself. */
export function takeOut(question, student) {
  takenOut.add(`${question.key}|${student}`);
  worked.delete(question);
}

/** A question's groups, in order. The first of a group's `students` is the one whose answer and mark are shown. */
export function groupsOf(question) {
  const revision = revisionOf(question);
  if (!worked.has(question) || worked.get(question).revision !== revision) {
    worked.set(question, { revision, groups: grouped(question) });
  }
  return worked.get(question).groups;
}

function grouped(question) {
  return question.groups.flatMap(({ students, excerpt }) => {
    const parts = students.length === 1 ? [students] : withEqualMarks(question, students);
    return parts.map((part) => {
      const waiting = part.filter((student) => isWaiting(markOf(question, student))).length;
      return { students: part, excerpt, waiting, isBlank: markOf(question, part[0]).automatic !== null };
    });
  });
}

/** Those who were given different marks are kept apart. Those without one, such as latecomers, join the first part. */
function withEqualMarks(question, students) {
  const parts = [];
  const alone = [];
  const untouched = [];
  for (const student of students) {
    const { value } = markOf(question, student);
    if (takenOut.has(`${question.key}|${student}`)) alone.push([student]);
    else if (sameValue(value, UNMARKED)) untouched.push(student);
    else {
      const part = parts.find(([first]) => sameValue(markOf(question, first).value, value));
      if (part) part.push(student);
      else parts.push([student]);
    }
  }
  // A blank answer already has its 0, and does not wait to be given another's mark.
  const joinsFirst = parts.length && untouched.length && markOf(question, untouched[0]).automatic === null;
  if (joinsFirst) parts[0].push(...untouched);
  else if (untouched.length) parts.push(untouched);
  return [...alone, ...parts];
}

/** How many students' answers need a person's mark, and how many of those still wait for it. */
export function progressOf(question) {
  const groups = groupsOf(question).filter((group) => !group.isBlank || group.waiting);
  const sum = (count) => groups.reduce((total, group) => total + count(group), 0);
  return { all: sum((group) => group.students.length), waiting: sum((group) => group.waiting) };
}
