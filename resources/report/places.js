// Finds the place that an address stands for, and the picture that shows a node best.

import { indexIn, parseAddress } from "./address.js";
import { united } from "./geometry.js";
import { searchNodes } from "./search.js";

/** @import { Place } from "./address.js" */
/** @import { Picture, Rect, Report } from "./data.js" */

/** In points: the most that a pane of a small screen shows legibly. */
const ROOM_FOR_INSTANCE = { width: 420, height: 680 };

/** For each node, the boxes that draw it or, failing that, stand for it. @param {Picture} picture @param {number[]} nodes */
function boxesByNode(picture, nodes) {
  /** @type {Map<number, number[]>} */
  const found = new Map(nodes.map((node) => [node, []]));
  for (const [id, box] of picture.boxes.entries()) for (const node of box.nodes) found.get(node)?.push(id);
  const undrawn = new Set(nodes.filter((node) => found.get(node)?.length === 0));
  for (const [id, box] of undrawn.size > 0 ? picture.boxes.entries() : []) {
    for (const node of box.holds ?? []) if (undrawn.delete(node)) found.get(node)?.push(id);
  }
  return [...found.values()];
}

/** @param {Picture} picture @param {number[]} nodes */
export function boxesOf(picture, nodes) {
  return [...new Set(boxesByNode(picture, nodes).flat())];
}

/** One for each node: a chip is repeated on all its users, of which few belong here. @param {Picture} picture @param {number[]} nodes */
export function boxesOfInstance(picture, nodes) {
  const candidates = boxesByNode(picture, nodes);
  const single = candidates.filter((boxes) => boxes.length === 1).flat();
  // A chip follows its user directly.
  const distance = (/** @type {number} */ id) => Math.min(...single.map((box) => (id >= box ? id - box : Infinity)));
  const nearest = (/** @type {number[]} */ boxes) => boxes.reduce((a, b) => (distance(b) < distance(a) ? b : a));
  return [...new Set(candidates.filter((boxes) => boxes.length > 0).map(nearest))];
}

/** @param {Picture} picture @param {number[]} nodes */
function standTogether(picture, nodes) {
  const boxes = new Set(boxesOfInstance(picture, nodes));
  /** @type {Rect[]} */
  const rects = picture.panes.flatMap((pane) => pane.shapes.filter((shape) => boxes.has(shape.box)));
  const { width, height } = rects.reduce(united, rects[0]) ?? ROOM_FOR_INSTANCE;
  return width <= ROOM_FOR_INSTANCE.width && height <= ROOM_FOR_INSTANCE.height;
}

/** Whether each can be seen, in a box of its own or in a chip. @param {Pick<Picture, "boxes">} picture @param {number[]} nodes */
export function showsAll(picture, nodes) {
  const unseen = new Set(nodes);
  for (const box of picture.boxes) {
    if (!box.fold) for (const node of [...box.nodes, ...(box.holds ?? [])]) unseen.delete(node);
  }
  return unseen.size === 0;
}

export class Places {
  /** @param {Report} report @param {() => {place: Place, picture?: Picture}} here */
  constructor(report, here) {
    this.report = report;
    this.here = here;
  }

  /** Where the report opens, if the address means nothing. @param {string} address @returns {Promise<Place>} */
  async at(address) {
    const { words, options } = parseAddress(address);
    const place = (await this.#requested(words, options.has("instance"))) ?? (await this.#spelled(words, options));
    if (place) return place;
    const { opensOn, firstGraph, selected } = this.report.index;
    if (opensOn !== "graph") return { view: opensOn, graph: firstGraph };
    return selected === undefined ? this.ofGraph(firstGraph) : this.ofNode(selected, false, firstGraph);
  }

  /** Its first picture, or else the neighbourhood of its first change or last node. @param {number} graph @returns {Place} */
  ofGraph(graph) {
    const { graphs, nodes, changes } = this.report;
    const last = nodes.graphs.lastIndexOf(graph);
    if (graphs[graph].pictures.length > 0 || last < 0) return { view: "graph", graph, picture: 0 };
    return { view: "graph", graph, near: changes.find((node) => nodes.graphs[node] === graph) ?? last };
  }

  /**
   * Here if it can be seen here, else in the first picture that shows it, else among its neighbours. A picture in
   * which an instance lies far apart does not show it.
   * @param {number} node @param {boolean} isInstance @param {number} [outer] a graph whose pictures may hold its own
   * @returns {Promise<Place>}
   */
  async ofNode(node, isInstance = false, outer = undefined) {
    const { report } = this;
    const graph = report.nodes.graphs[node];
    const members = isInstance ? await report.instanceAround(node) : [];
    const wanted = [node, ...members.filter((member) => report.nodes.graphs[member] === graph)];
    const canGather = isInstance && report.hasCard(node);
    const suits = (/** @type {Picture} */ picture) =>
      showsAll(picture, wanted) && (!canGather || standTogether(picture, members));
    const here = this.here();
    /** @type {Place} */
    const neighbourhood = { view: "graph", graph, near: node, node, isInstance };
    if (here.place.view === "graph" && here.picture && suits(here.picture))
      return here.place.near === undefined
        ? { view: "graph", graph: here.place.graph, picture: here.place.picture, node, isInstance }
        : neighbourhood;
    for (const drawn of new Set([outer ?? graph, graph])) {
      for (const [picture, { number }] of report.graphs[drawn].pictures.entries()) {
        if (suits(await report.picture(number))) return { view: "graph", graph: drawn, picture, node, isInstance };
      }
    }
    return report.hasCard(node) ? neighbourhood : { view: "graph", graph, picture: 0, node, isInstance };
  }

  /** @param {number | undefined} rewrite @param {string} [word] the instance */
  ofRewrite(rewrite, word) {
    if (rewrite === undefined) return undefined;
    const { results } = this.report.rewrites[rewrite];
    return this.ofNode(results[indexIn(word, results.length) ?? 0], true);
  }

  /** What a link asks for, which leaves the picture open. @param {string[]} words @param {boolean} isInstance @returns {Promise<Place | undefined>} */
  async #requested([kind, ...rest], isInstance) {
    const { report } = this;
    const { firstGraph } = report.index;
    const ofNode = (/** @type {number | undefined} */ node) =>
      node === undefined ? undefined : this.ofNode(node, isInstance);
    const itemOf = /** @template Item @param {Item[]} list */ (list) =>
      list.at(indexIn(rest[0], list.length) ?? list.length);
    switch (kind) {
      case "summary":
        return report.hasOverview ? { view: "summary", graph: firstGraph } : undefined;
      case "map": {
        const part = indexIn(rest[0], report.parts.length) ?? 0;
        if (report.parts[part]?.picture === undefined) return ofNode(report.parts[part]?.node);
        return { view: "map", graph: firstGraph, part };
      }
      case "changes":
        return this.ofGraph(firstGraph);
      case "node":
        return ofNode(indexIn(rest[0], report.nodes.ops.length));
      case "rewrite":
        return this.ofRewrite(indexIn(rest[0], report.rewrites.length), rest[1]);
      case "group":
        return this.ofRewrite(itemOf(report.groups)?.rewrites[0]);
      case "line":
        return (await ofNode(this.#firstOnLine(rest.join(".")))) ?? this.ofGraph(firstGraph);
      default:
        return undefined;
    }
  }

  /** @param {string} encoded */
  #firstOnLine(encoded) {
    try {
      return searchNodes(this.report, decodeURIComponent(encoded)).at(0);
    } catch {
      // Anyone can mistype an address.
      return undefined;
    }
  }

  /** As addressOf spells a place in a graph. @param {string[]} words @param {URLSearchParams} options @returns {Promise<Place | undefined>} */
  async #spelled([graphWord, pictureWord = "", nodeWord], options) {
    const { report } = this;
    const nodeIn = (/** @type {string | undefined} */ word) => indexIn(word, report.nodes.ops.length);
    const graph = indexIn(graphWord, report.graphs.length);
    if (graph === undefined) return undefined;
    const { pictures } = report.graphs[graph];
    const picture = indexIn(pictureWord, pictures.length);
    const near = nodeIn(/^near(.*)/.exec(pictureWord)?.[1]);
    const node = nodeIn(nodeWord);
    const isInstance = node !== undefined && options.has("instance");
    const callers = (options.get("via") ?? "").split(",").flatMap((word) => nodeIn(word) ?? []);
    if (near !== undefined && report.hasCard(near))
      return { view: "graph", graph: report.nodes.graphs[near], near, node, isInstance, callers };
    if (picture === undefined)
      return { ...(node === undefined ? this.ofGraph(graph) : await this.ofNode(node, isInstance)), callers };
    const fold = indexIn(options.get("box"), (await report.picture(pictures[picture].number)).boxes.length);
    return { view: "graph", graph, picture, node, fold, isInstance, callers };
  }
}
