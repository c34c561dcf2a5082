// A way between two points for an edge that has no lane of its own, as render/layout/detour.h finds it for the window.

/** @import { Point, Rect } from "./data.js" */

/**
 * Of two ways round an obstacle, the one that adds less to a journey. Of equals, the nearer.
 * @param {number} one @param {number} other @param {number} from @param {number} to
 */
function shorterWay(one, other, from, to) {
  const further = Math.abs(one - from) - Math.abs(other - from);
  return (further + Math.abs(to - one) - Math.abs(to - other) || further) <= 0 ? one : other;
}

/**
 * The corners of a path that runs along obstacles but into none: down from the upper end, then across to the lower.
 * @param {Point} from @param {Point} to @param {Rect[]} obstacles ordered by their tops, and apart
 * @returns {Point[]}
 */
export function detour(from, to, obstacles) {
  if (to.y < from.y) return detour(to, from, obstacles).reverse();
  const path = [from];
  const lastRow = [];
  let { x } = from;
  // Nothing reaches below `clearFrom` that starts above the obstacle at hand.
  let [clearFrom, lowest, lastTop] = [from.y, from.y, from.y];
  for (const rect of obstacles) {
    if (rect.y >= to.y) break;
    if (rect.y !== lastTop) [clearFrom, lastTop] = [lowest, rect.y];
    lowest = Math.max(lowest, rect.y + rect.height);
    if (rect.y + rect.height > to.y) lastRow.push(rect);
    if (rect.y + rect.height <= from.y || x <= rect.x || x >= rect.x + rect.width) continue;
    const y = Math.min(rect.y, Math.round((clearFrom + rect.y) / 2));
    path.push({ x, y });
    x = shorterWay(rect.x, rect.x + rect.width, x, to.x);
    path.push({ x, y });
  }
  path.push({ x, y: to.y });

  const goesRight = x < to.x;
  for (const rect of lastRow.sort((a, b) => (goesRight ? a.x - b.x : b.x - a.x))) {
    const sides = [rect.x, rect.x + rect.width];
    if (sides[1] <= Math.min(x, to.x) || sides[0] >= Math.max(x, to.x)) continue;
    const y = shorterWay(rect.y, rect.y + rect.height, to.y, to.y);
    const [near, far] = goesRight ? sides : sides.reverse();
    path.push({ x: near, y: to.y }, { x: near, y }, { x: far, y }, { x: far, y: to.y });
  }
  return [...path, to];
}
