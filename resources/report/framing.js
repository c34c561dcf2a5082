// Chooses a view in which text can be read and the pane's edges cut as few boxes as they can.

import { clamp, encloses, grown, overlaps } from "./geometry.js";

/** @import { Point, Rect, Size } from "./data.js" */

/** Below this, a box's small text cannot be read. */
export const READABLE_ZOOM = 0.75;
/** For a picture that must be cut anyway, the best first. */
const PARTIAL_ZOOMS = [1, 0.92, 0.85];
/** To have all of a rewrite in view is worth more than its small text, while its boxes keep their shapes. */
const LEAST_ZOOM_FOR_ALL = 0.3;
/** In points, around what is framed: room for its ring. */
export const CLEARANCE = 10;
/** The view may shift by so many steps each way, of this share of its size. */
const SHIFTS = { steps: 12, share: 1 / 36 };
/** What a shift by the whole view costs, in cut boxes. */
const COST_OF_SHIFT = 2.5;

/**
 * The starts worth trying along one axis, each with its distance from the best as a share of the view.
 * @param {number} from @param {number} length of the interest @param {number} size of the picture @param {number} visible
 */
function startsAlong(from, length, size, visible) {
  if (size <= visible) return [{ start: (size - visible) / 2, shift: 0 }];
  // Of a box larger than the pane, its head is what matters.
  const kept = Math.min(length, visible);
  const best = clamp(from + kept / 2 - visible / 2, 0, size - visible);
  const starts = [{ start: best, shift: 0 }];
  for (let step = -SHIFTS.steps; step <= SHIFTS.steps; step++) {
    const start = best + step * SHIFTS.share * visible;
    if (start <= from && from + kept <= start + visible) starts.push({ start, shift: Math.abs(step) * SHIFTS.share });
  }
  return starts;
}

/** @param {Rect} interest @param {Rect[]} boxes @param {Size} picture @param {Size} viewport @param {number} zoom */
function bestViewAt(interest, boxes, picture, viewport, zoom) {
  const [width, height] = [viewport.width / zoom, viewport.height / zoom];
  const reach = grown({ ...interest, width: 0, height: 0 }, 2 * width, 2 * height);
  const near = boxes.filter((box) => overlaps(box, reach));
  let best = { centre: { x: 0, y: 0 }, zoom, cost: Infinity };
  for (const across of startsAlong(interest.x, interest.width, picture.width, width)) {
    for (const down of startsAlong(interest.y, interest.height, picture.height, height)) {
      const view = { x: across.start, y: down.start, width, height };
      const cut = near.filter((box) => overlaps(box, view) && !encloses(view, box)).length;
      const cost = cut + COST_OF_SHIFT * (across.shift + down.shift + Math.max(0, 1 - zoom));
      if (cost < best.cost) best = { centre: { x: view.x + width / 2, y: view.y + height / 2 }, zoom, cost };
    }
  }
  return best;
}

/** The zooms to choose from. @param {Rect} interest @param {boolean} needsAll @param {Size} picture @param {Size} viewport */
export function zoomsFor(interest, needsAll, picture, viewport) {
  const room = grown(interest, CLEARANCE, CLEARANCE);
  const holdsInterest = Math.min(viewport.width / room.width, viewport.height / room.height);
  const most = Math.max(holdsInterest, needsAll ? LEAST_ZOOM_FOR_ALL : READABLE_ZOOM);
  const across = viewport.width / picture.width;
  const zooms = across >= Math.min(...PARTIAL_ZOOMS) && across < 1 ? [across] : PARTIAL_ZOOMS;
  return [...new Set(zooms.map((zoom) => Math.min(zoom, most)))];
}

/**
 * @param {Rect} interest @param {Rect[]} boxes @param {Size} picture @param {Size} viewport @param {number[]} zooms
 * @returns {{centre: Point, zoom: number}}
 */
export function viewAround(interest, boxes, picture, viewport, zooms) {
  return zooms
    .map((zoom) => bestViewAt(grown(interest, CLEARANCE, CLEARANCE), boxes, picture, viewport, zoom))
    .reduce((best, view) => (view.cost < best.cost ? view : best));
}
