// Makes a picture of a node among its neighbours, from the cards of a graph that no picture draws in full.

import { COLOR_ROLES } from "./data.js";
import { escaped, withCommas } from "./dom.js";
import { layOutRows } from "./rows.js";

/** @import { Caption, Card, CardEdge, Edge, Picture, Point, Report, Shape } from "./data.js" */

/**
 * @typedef {{numbers: number[], card: Card}} Spot a card in a picture, and those of the report that it stands for
 * @typedef {"inputs" | "users"} Way
 * @typedef {{card: number, way: Way, texts: string[], edges: CardEdge[][]}} Tag stands for the edges that are not drawn,
 *   by pane
 */

/** @type {Way[]} */
const WAYS = ["inputs", "users"];
/** Each way, by distance. */
const MOST_CARDS_AWAY = [8, 4, 3];
const LONGEST_TAG_NAME = 20;
const TAG = { height: 20, inset: 8, font: "10px Inter, Helvetica, Arial, sans-serif" };
const ARROW_LENGTH = 8;
const BADGE_OFFSET = 10;

/** Adds the nearest others. @param {Report} report @param {Map<number, Card>} chosen @param {number[]} mostAway */
export async function addNeighbours(report, chosen, mostAway) {
  const cardOf = report.nodes.cards;
  const seeds = [...chosen.keys()];
  const weight = (/** @type {CardEdge} */ edge) =>
    Number(edge.roles.some((role) => role >= COLOR_ROLES.holdsChanges)) + (edge.isControl ? 0 : 2);
  for (const way of WAYS) {
    let front = seeds;
    for (const most of mostAway) {
      const edges = front.flatMap((card) => chosen.get(card)?.[way] ?? []).sort((a, b) => weight(b) - weight(a));
      front = [...new Set(edges.map((edge) => cardOf[edge.node]))].filter((card) => !chosen.has(card)).slice(0, most);
      for (const card of front) chosen.set(card, await report.card(card));
    }
  }
}

/** "to dot.7 and 3 more" @param {Report} report @param {Way} way @param {CardEdge[]} edges */
function tagText(report, way, edges) {
  if (edges.length === 0) return "";
  const name = [...report.nameOf(edges[0].node)];
  const others = new Set(edges.map((edge) => edge.node)).size - 1;
  const shown = (name.length > LONGEST_TAG_NAME ? ["…", ...name.slice(1 - LONGEST_TAG_NAME)] : name).join("");
  return `${way === "inputs" ? "from" : "to"} ${shown}${others > 0 ? ` and ${withCommas(others)} more` : ""}`;
}

const ruler = document.createElement("canvas").getContext("2d");

/** @param {string} font @param {string} text */
export function textWidthIn(font, text) {
  if (!ruler) throw new Error("text cannot be measured");
  ruler.font = font;
  return Math.ceil(ruler.measureText(text).width);
}

/** @param {string} text */
function tagTextWidth(text) {
  return textWidthIn(TAG.font, text);
}

/** @param {string} text @param {number} width */
function tagMarkup(text, width) {
  const length = tagTextWidth(text);
  const words = `<text x="${(width - length) / 2}" y="13.5" textLength="${length}">${escaped(text)}</text>`;
  return `<g class="tag role${COLOR_ROLES.same}"><rect width="${width}" height="${TAG.height}" rx="3"/>${words}</g>`;
}

/** Its line, its arrowhead and its port's badge. @param {Point[]} route @param {string} className @param {string} badge */
function edgeMarkup(route, className, badge) {
  const [start, tip] = [route[0], route[route.length - 1]];
  const down = Math.sign(tip.y - start.y);
  const points = [...route.slice(0, -1), { x: tip.x, y: tip.y - down * ARROW_LENGTH }];
  const steps = points.slice(1).map(({ x, y }, i) => {
    const middle = (points[i].y + y) / 2;
    return `C${points[i].x} ${middle} ${x} ${middle} ${x} ${y}`;
  });
  return [
    `<path class="wire ${className}" d="M${start.x} ${start.y}${steps.join("")}"/>`,
    `<path class="head" d="M${tip.x} ${tip.y}l-3.4 ${-down * ARROW_LENGTH}h6.8z"/>`,
    badge && `<g transform="translate(${start.x} ${start.y + down * BADGE_OFFSET})">${badge}</g>`,
  ].join("");
}

/** The one of two that has anything. @param {{length: number}[]} byPane */
function onlyPaneOf(byPane) {
  const empty = byPane.findIndex((any) => any.length === 0);
  return empty < 0 ? undefined : 1 - empty;
}

class Neighbourhood {
  /** @type {string[]} */
  #marks = [];

  /** @param {Report} report @param {Spot[]} spots @param {Caption[]} captions by pane */
  constructor(report, spots, captions) {
    this.captions = captions;
    this.cards = spots.map((spot) => spot.card);
    const spotOf = new Map(spots.flatMap((spot, at) => spot.numbers.map((number) => [number, at])));
    const farEndOf = (/** @type {CardEdge} */ edge) => spotOf.get(report.nodes.cards[edge.node]) ?? -1;
    const isFold = (/** @type {number} */ at) => spots[at].numbers.length > 1;
    /** The edges into a spot, with those that touch a fold merged. @param {number} to */
    const drawnInputsOf = (to) =>
      this.cards[to].inputs.filter((edge, at, edges) => {
        const from = farEndOf(edge);
        if (from < 0 || (!isFold(from) && !isFold(to))) return from >= 0;
        const isAlike = (/** @type {CardEdge} */ other) =>
          farEndOf(other) === from && `${other.roles}` === `${edge.roles}`;
        return from !== to && edges.findIndex(isAlike) === at;
      });
    /** @type {Tag[]} */
    this.tags = this.cards.flatMap((card, at) =>
      WAYS.flatMap((way) => {
        const undrawn = card[way].filter((edge) => farEndOf(edge) < 0);
        const edges = captions.map((_, pane) => undrawn.filter((edge) => edge.roles[pane] >= 0));
        return undrawn.length > 0 ? { card: at, way, edges, texts: edges.map((any) => tagText(report, way, any)) } : [];
      }),
    );
    /** Between the cards, then to the tags, which are laid out after them. */
    this.links = [
      ...this.cards.flatMap((card, to) =>
        drawnInputsOf(to).map((edge) => ({ ends: [farEndOf(edge), to], edge, card })),
      ),
      ...this.tags.map(({ card, way, edges }, at) => ({
        ends: way === "inputs" ? [this.cards.length + at, card] : [card, this.cards.length + at],
        /** @type {Omit<CardEdge, "node">} */
        edge: {
          roles: edges.map((ofPane, pane) => ofPane.reduce((most, edge) => Math.max(most, edge.roles[pane]), -1)),
          isControl: edges.flat().every((edge) => edge.isControl),
        },
        card: this.cards[card],
      })),
    ];
    this.tagSizes = this.tags.map(({ texts }) => ({
      width: 2 * Math.ceil(Math.max(...texts.map(tagTextWidth)) / 2 + TAG.inset),
      height: TAG.height,
      margin: 0,
      pane: onlyPaneOf(texts),
    }));
    this.layout = layOutRows(
      [...this.cards.map((card) => ({ ...card, pane: onlyPaneOf(card.shapes) })), ...this.tagSizes],
      this.links.map((link) => link.ends),
    );
    /** By card and by tag: the picture's box that it starts with or belongs to. */
    this.firstBoxes = this.cards.map((_, at) => this.cards.slice(0, at).flatMap((card) => card.boxes).length);
    this.firstBoxes.push(...this.tags.map((tag) => this.firstBoxes[tag.card]));
  }

  /** @param {number[]} legend @returns {Picture} */
  picture(legend) {
    const panes = this.captions.map((caption, pane) => ({
      caption,
      shapes: [...this.#cardShapes(pane), ...this.#tagShapes(pane)],
      edges: this.#edges(pane),
      titles: [],
      obstacles: [],
    }));
    const { width, height } = this.layout;
    const boxes = this.cards.flatMap((card) => card.boxes);
    return { width, height, notes: [], legend, boxes, panes, marks: this.#marks };
  }

  /** @param {string} markup */
  #mark(markup) {
    return this.#marks.push(markup) - 1;
  }

  /** @param {number} pane @returns {Shape[]} */
  #cardShapes(pane) {
    return this.cards.flatMap((card, at) =>
      (card.shapes[pane] ?? card.shapes[0]).map((shape) => ({
        ...shape,
        x: shape.x + this.layout.corners[at].x,
        y: shape.y + this.layout.corners[at].y,
        box: shape.box + this.firstBoxes[at],
        mark: this.#mark(card.marks[shape.mark]),
      })),
    );
  }

  /** @param {number} pane @returns {Shape[]} */
  #tagShapes(pane) {
    return this.tags.flatMap(({ card, way, texts, edges }, at) => {
      if (edges[pane].length === 0) return [];
      const { width, height } = this.tagSizes[at];
      return {
        ...this.layout.corners[this.cards.length + at],
        width,
        height,
        radius: 3,
        kind: way,
        colorRole: COLOR_ROLES.same,
        box: this.firstBoxes[card],
        mark: this.#mark(tagMarkup(texts[pane], width)),
        leadsTo: edges[pane][0].node,
      };
    });
  }

  /** @param {number} pane @returns {Edge[]} */
  #edges(pane) {
    const { width, height, routes } = this.layout;
    return this.links.flatMap(({ ends, edge, card }, at) => {
      const colorRole = edge.roles[pane];
      if (colorRole < 0) return [];
      const className = `${edge.isControl ? "control" : ""} ${colorRole >= COLOR_ROLES.holdsChanges ? "changed" : ""}`;
      const mark = this.#mark(
        edgeMarkup(routes[at], className, edge.badge === undefined ? "" : card.marks[edge.badge]),
      );
      const [from, to] = ends.map((end) => this.firstBoxes[end]);
      return { from, to, colorRole, line: { x: 0, y: 0, width, height, mark } };
    });
  }
}

/** @param {Report} report @param {number} node any of their graph @param {Spot[]} spots */
export function pictureOfCards(report, node, spots) {
  const { captions = [], legend = [] } = report.graphOf(node).surround ?? {};
  return new Neighbourhood(report, spots, captions).picture(legend);
}

/** @param {Report} report @param {number} node one that has a card */
export async function drawNeighbourhood(report, node) {
  const own = report.nodes.cards[node];
  const chosen = new Map([[own, await report.card(own)]]);
  await addNeighbours(report, chosen, MOST_CARDS_AWAY);
  return pictureOfCards(
    report,
    node,
    [...chosen].map(([number, card]) => ({ numbers: [number], card })),
  );
}
