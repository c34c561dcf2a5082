// Makes a picture of one instance of a rewrite by itself, folded no more than it takes to be read whole.

import { COLOR_ROLES } from "./data.js";
import { escaped, withCommas } from "./dom.js";
import { CLEARANCE, READABLE_ZOOM } from "./framing.js";
import { grown, united } from "./geometry.js";
import { addNeighbours, pictureOfCards, textWidthIn } from "./neighbourhood.js";
import { showsAll } from "./places.js";
import { flowOrder } from "./rows.js";

/** @import { Card, Picture, Rect, Report, Size } from "./data.js" */
/** @import { Spot } from "./neighbourhood.js" */

const MOST_CARDS_OF_INSTANCE = 1000;
/** A rewrite of more cards has only tags around it, which keeps it together. */
const MOST_CARDS_WITH_CONTEXT = 3;
const CONTEXT_EACH_WAY = 2;
/** From what a large screen holds, to the result under one fold. */
const BOXES_OF_INSTANCE = [24, 12, 7, 5, 4, 3, 2];
const FOLD = { height: 46, inset: 10, mostOps: 2, longestOp: 18, sheet: 4 };
const FOLD_FONT = "600 12px Inter, Helvetica, Arial, sans-serif";

/** Those that draw the nodes of its rewrite that lie in its graph, its own first. @param {Report} report @param {number} node */
async function cardsOfInstance(report, node) {
  const { cards: cardOf, graphs } = report.nodes;
  const members = [node, ...(await report.instanceAround(node))].filter((member) => graphs[member] === graphs[node]);
  /** @type {Map<number, Card>} */
  const chosen = new Map([[cardOf[node], await report.card(cardOf[node])]]);
  // Boxes first: a chip's own card is that of its first user, which may be no part of this.
  for (const wantsChips of [false, true]) {
    for (const member of members) {
      if (chosen.size === MOST_CARDS_OF_INSTANCE) break;
      const card = await report.card(cardOf[member]);
      const isShown = () => [...chosen.values()].some((any) => showsAll(any, [member]));
      if (wantsChips ? !isShown() : card.boxes[0].nodes.includes(member)) chosen.set(cardOf[member], card);
    }
  }
  return chosen;
}

/** "Conv2D, BiasAdd, …" @param {string[]} ops */
function foldTitle(ops) {
  const cut = (/** @type {string} */ op) => {
    const letters = [...op.replace(/^.*\./, "")];
    return (letters.length > FOLD.longestOp ? [...letters.slice(0, FOLD.longestOp - 1), "…"] : letters).join("");
  };
  const distinct = [...new Set(ops)];
  return [...distinct.slice(0, FOLD.mostOps).map(cut), ...(distinct.length > FOLD.mostOps ? ["…"] : [])].join(", ");
}

/** What one pane says of the cards in a fold, or nothing if it has none. @param {Report} report @param {Card[]} cards @param {number} pane */
function foldFace(report, cards, pane) {
  const drawn = cards.filter((card) => (card.shapes[pane] ?? card.shapes[0]).length > 0);
  if (drawn.length === 0) return undefined;
  // What only reads a weight or passes a value on says least.
  const operands = (/** @type {Card} */ card) => Math.min(2, card.inputs.filter((edge) => !edge.isControl).length);
  drawn.sort((a, b) => operands(b) - operands(a));
  const nodeOf = (/** @type {Card} */ card) => card.boxes[0].nodes.at(pane === 0 ? 0 : -1) ?? 0;
  const [status, ...others] = new Set(drawn.map((card) => report.statusOf(nodeOf(card))));
  const isLone = others.length === 0 && (status === "removed" || status === "added");
  const count = `${withCommas(drawn.length)} ${drawn.length === 1 ? "op" : "ops"}`;
  return {
    title: foldTitle(drawn.map((card) => report.nodes.ops[nodeOf(card)])),
    note: isLone ? `${count} ${status}` : count,
    colorRole: isLone ? COLOR_ROLES[status] : COLOR_ROLES.holdsChanges,
    leadsTo: nodeOf(drawn[0]),
  };
}

/** @param {{title: string, note: string, colorRole: number}} face @param {number} width */
function foldMarkup({ title, note, colorRole }, width) {
  const sheet = (/** @type {number} */ at) =>
    `<rect x="${at}" y="${at}" width="${width}" height="${FOLD.height}" rx="6"/>`;
  const length = textWidthIn(FOLD_FONT, title);
  return [
    `<g class="run role${colorRole}${colorRole === COLOR_ROLES.removed ? " dashed" : ""}">${sheet(FOLD.sheet)}${sheet(0)}`,
    `<text class="title" x="${FOLD.inset}" y="19" textLength="${length}">${escaped(title)}</text>`,
    `<text x="${FOLD.inset}" y="35">${note}</text></g>`,
  ].join("");
}

/** One card that stands for several. @param {Report} report @param {Card[]} cards @param {number} panes @returns {Card} */
function foldOf(report, cards, panes) {
  const faces = Array.from({ length: panes }, (_, pane) => foldFace(report, cards, pane));
  const texts = faces.flatMap((face) => (face ? [face.title, face.note] : []));
  const width = 2 * Math.ceil(Math.max(...texts.map((text) => textWidthIn(FOLD_FONT, text))) / 2 + FOLD.inset);
  const size = { width, height: FOLD.height };
  const holds = cards.flatMap((card) => card.boxes.flatMap((box) => [...box.nodes, ...(box.holds ?? [])]));
  return {
    ...size,
    margin: FOLD.sheet,
    boxes: [{ nodes: [], holds }],
    shapes: faces.map((face, mark) =>
      face
        ? [
            {
              ...size,
              x: 0,
              y: 0,
              radius: 6,
              kind: "fold",
              colorRole: face.colorRole,
              box: 0,
              mark,
              leadsTo: face.leadsTo,
            },
          ]
        : [],
    ),
    inputs: cards.flatMap((card) => card.inputs.map((edge) => ({ ...edge, badge: undefined }))),
    users: cards.flatMap((card) => card.users),
    marks: faces.map((face) => (face ? foldMarkup(face, width) : "")),
  };
}

/**
 * The first card by itself and the others in runs along the flow, which therefore makes no cycle.
 * @param {Report} report @param {Map<number, Card>} chosen @param {number} mostBoxes @param {number} panes @returns {Spot[]}
 */
function folded(report, chosen, mostBoxes, panes) {
  const [numbers, cards] = [[...chosen.keys()], [...chosen.values()]];
  const edges = cards.flatMap((card, to) =>
    card.inputs.map((edge) => [numbers.indexOf(report.nodes.cards[edge.node]), to]),
  );
  const order = flowOrder(
    cards.length,
    edges.filter(([from]) => from >= 0),
  );
  const length = Math.ceil((cards.length - 1) / (mostBoxes - 1));
  const runs = [[0]];
  for (const side of [order.slice(0, order.indexOf(0)), order.slice(order.indexOf(0) + 1)]) {
    for (let start = 0; start < side.length; start += length) runs.push(side.slice(start, start + length));
  }
  return runs.map((run) => ({
    numbers: run.map((at) => numbers[at]),
    card:
      run.length === 1
        ? cards[run[0]]
        : foldOf(
            report,
            run.map((at) => cards[at]),
            panes,
          ),
  }));
}

/**
 * @param {Report} report @param {number} node one that has a card, with all of its rewrite
 * @param {(picture: Picture, part: Size) => number} zoomToShow
 */
export async function drawInstance(report, node, zoomToShow) {
  const chosen = await cardsOfInstance(report, node);
  const panes = report.graphOf(node).surround?.captions.length ?? 1;
  const choices = BOXES_OF_INSTANCE.filter((boxes, at) => at === 0 || boxes < chosen.size).map(
    (boxes) => () => folded(report, chosen, boxes, panes),
  );
  if (chosen.size <= MOST_CARDS_WITH_CONTEXT) {
    const around = new Map(chosen);
    await addNeighbours(report, around, [CONTEXT_EACH_WAY]);
    choices.unshift(() => [...around].map(([number, card]) => ({ numbers: [number], card })));
  }
  const zoomToFit = (/** @type {Picture} */ picture) => {
    const shapes = picture.panes.flatMap((pane) => pane.shapes);
    /** @type {Rect[]} */
    const boxes = shapes.filter((shape) => shape.kind !== "inputs" && shape.kind !== "users");
    return zoomToShow(picture, grown(boxes.reduce(united), CLEARANCE, CLEARANCE));
  };
  /** @type {Picture[]} */
  const tried = [];
  for (const choose of choices) {
    const picture = pictureOfCards(report, node, choose());
    if (zoomToFit(picture) >= READABLE_ZOOM) return picture;
    tried.push(picture);
  }
  return tried.reduce((best, picture) => (zoomToFit(picture) > zoomToFit(best) ? picture : best));
}
