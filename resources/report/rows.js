// Sets a few boxes in rows, so that edges run downwards. It sees sizes and indices, never text.

/** @import { Point } from "./data.js" */

/**
 * @typedef {{width: number, height: number, margin: number, pane?: number}} BoxSize `margin` is room to its right, and
 *   `pane` the only one that draws it
 * @typedef {BoxSize & {row: number, x: number, above: Slot[], below: Slot[]}} Slot a box, or an edge that passes a row;
 *   `x` is its middle
 */

const ROW_GAP = 38;
const SLOT_GAP = 18;
const PICTURE_MARGIN = 20;
const SWEEPS = 6;

/** Each box before its users, but for the edges that close cycles. @param {number} count @param {number[][]} edges */
export function flowOrder(count, edges) {
  const isSeen = new Array(count).fill(false);
  /** @type {number[]} */
  const order = [];
  const visit = (/** @type {number} */ box) => {
    if (isSeen[box]) return;
    isSeen[box] = true;
    for (const [from, to] of edges) if (to === box) visit(from);
    order.push(box);
  };
  for (let box = 0; box < count; box++) visit(box);
  return order;
}

/** The row of each box. @param {number[]} order @param {number[][]} downward */
function rowsOf(order, downward) {
  const rows = order.map(() => 0);
  const inputsOf = (/** @type {number} */ box) => downward.filter(([, to]) => to === box).map(([from]) => rows[from]);
  const usersOf = (/** @type {number} */ box) => downward.filter(([from]) => from === box).map(([, to]) => rows[to]);
  for (const box of order) rows[box] = Math.max(-1, ...inputsOf(box)) + 1;
  // An input stands just above its first user, not at the top of the picture.
  for (const box of order.toReversed()) {
    if (usersOf(box).length > 0) rows[box] = Math.min(...usersOf(box)) - 1;
  }
  return rows;
}

/** @param {Slot[]} slots @param {number} otherwise */
function meanX(slots, otherwise) {
  return slots.length === 0 ? otherwise : slots.reduce((sum, slot) => sum + slot.x, 0) / slots.length;
}

/** Sorts a row by where its slots want to be, and puts them as near to that as their widths allow. @param {Slot[]} row @param {(slot: Slot) => number} wantedX */
function settleRow(row, wantedX) {
  const wanted = new Map(row.map((slot) => [slot, wantedX(slot)]));
  row.sort((a, b) => (wanted.get(a) ?? 0) - (wanted.get(b) ?? 0));
  /** @type {{slots: Slot[], shifts: number}[]} runs that touch, and so move as one */
  const runs = [];
  let packed = 0;
  for (const slot of row) {
    slot.x = packed + slot.width / 2;
    packed += slot.width + slot.margin + SLOT_GAP;
    let run = { slots: [slot], shifts: (wanted.get(slot) ?? 0) - slot.x };
    for (let last = runs.at(-1); last; last = runs.at(-1)) {
      if (last.shifts / last.slots.length <= run.shifts / run.slots.length) break;
      runs.pop();
      run = { slots: [...last.slots, ...run.slots], shifts: last.shifts + run.shifts };
    }
    runs.push(run);
  }
  for (const { slots, shifts } of runs) for (const slot of slots) slot.x += Math.round(shifts / slots.length);
}

/** @param {Slot[][]} rows @returns {number} the picture's width */
function placeAcross(rows) {
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const row of rows) settleRow(row, (slot) => meanX(slot.above, slot.x));
    for (const row of rows.toReversed()) settleRow(row, (slot) => meanX(slot.below, slot.x));
  }
  for (const row of rows) settleRow(row, (slot) => meanX(slot.above, slot.x));
  const slots = rows.flat();
  const left = Math.min(...slots.map((slot) => slot.x - slot.width / 2));
  for (const slot of slots) slot.x += PICTURE_MARGIN - left;
  return Math.max(...slots.map((slot) => slot.x + slot.width / 2 + slot.margin)) + PICTURE_MARGIN;
}

/**
 * Where each chain meets its first or last box: they share its side, in the order of their next slots.
 * @param {Slot[][]} chains @param {BoxSize[]} boxes by chain, the one that it meets @param {0 | -1} end
 */
function meetingPoints(chains, boxes, end) {
  const nextX = (/** @type {Slot[]} */ chain) => chain.at(end === 0 ? 1 : -2)?.x ?? 0;
  return chains.map((chain, i) => {
    const rivals = chains.filter((_, other) => boxes[other] === boxes[i]).sort((a, b) => nextX(a) - nextX(b));
    return Math.round(
      (chain.at(end)?.x ?? 0) + boxes[i].width * ((rivals.indexOf(chain) + 1) / (rivals.length + 1) - 0.5),
    );
  });
}

/** Boxes of different panes share one, which keeps a rewrite narrow. @param {BoxSize} size @param {Slot[]} slots @param {number} row */
function slotFor({ width, height, margin, pane }, slots, row) {
  const shared = slots.find((slot) => pane !== undefined && slot.pane !== undefined && slot.pane !== pane);
  if (!shared) return slots[slots.push({ width, height, margin, pane, row, x: 0, above: [], below: [] }) - 1];
  const reach = Math.max(shared.width / 2 + shared.margin, width / 2 + margin);
  shared.width = Math.max(shared.width, width);
  return Object.assign(shared, {
    height: Math.max(shared.height, height),
    margin: reach - shared.width / 2,
    pane: undefined,
  });
}

/**
 * @param {BoxSize[]} sizes at least one
 * @param {number[][]} edges each from one box to another
 * @returns {{width: number, height: number, corners: Point[], routes: Point[][]}} routes run from tail to head, and two
 *   points with different x are joined by a curve
 */
export function layOutRows(sizes, edges) {
  const order = flowOrder(sizes.length, edges);
  const climbs = edges.map(([from, to]) => order.indexOf(from) > order.indexOf(to));
  const downward = edges.map((edge, i) => (climbs[i] ? edge.toReversed() : edge));
  const rowOfBox = rowsOf(order, downward);
  /** @type {Slot[][]} */
  const rows = Array.from({ length: Math.max(...rowOfBox) + 1 }, () => []);
  const boxes = sizes.map((size, box) => slotFor(size, rows[rowOfBox[box]], rowOfBox[box]));
  const chains = downward.map(([from, to]) => {
    const chain = [boxes[from]];
    for (let row = rowOfBox[from] + 1; row <= rowOfBox[to]; row++) {
      const slot = row === rowOfBox[to] ? boxes[to] : slotFor({ width: 0, height: 0, margin: 0 }, rows[row], row);
      slot.above.push(chain[chain.length - 1]);
      chain[chain.length - 1].below.push(slot);
      chain.push(slot);
    }
    return chain;
  });

  const width = placeAcross(rows);
  const tops = [PICTURE_MARGIN];
  for (const row of rows) tops.push(tops[tops.length - 1] + Math.max(0, ...row.map((slot) => slot.height)) + ROW_GAP);
  const [tails, heads] = [0, 1].map((end) => downward.map((edge) => sizes[edge[end]]));
  const [starts, ends] = [meetingPoints(chains, tails, 0), meetingPoints(chains, heads, -1)];
  const routes = chains.map((chain, i) => {
    const route = chain.flatMap(({ x, row }, step) => {
      if (step === chain.length - 1) return [{ x: ends[i], y: tops[row] }];
      const [along, top] = step === 0 ? [starts[i], tops[row] + tails[i].height] : [x, tops[row]];
      return [top, tops[row + 1] - ROW_GAP].map((y) => ({ x: along, y }));
    });
    return climbs[i] ? route.reverse() : route;
  });
  const corners = boxes.map((slot, box) => ({ x: slot.x - sizes[box].width / 2, y: tops[slot.row] }));
  return { width, height: tops[rows.length] - ROW_GAP + PICTURE_MARGIN, corners, routes };
}
