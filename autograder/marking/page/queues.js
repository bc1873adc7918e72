// Finding one's way in a queue, which is the same for answers and for matters that need attention.

/** The position of the open one. If none is open, that of the first which waits, or else the very first. */
export function openPosition(queue, isOpen, isWaiting) {
  const open = queue.findIndex(isOpen);
  return open >= 0 ? open : Math.max(0, queue.findIndex(isWaiting));
}

/** All the others, starting after this position and going round. */
export const after = (queue, position) => [...queue.slice(position + 1), ...queue.slice(0, position)];
