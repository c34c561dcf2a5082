// Where the reader is: the graph and picture on show and the selection, and the ways to other places.

import { Stage } from "./stage.js";

/** @import { Picture, Report, Shape } from "./data.js" */
/** @import { Pane } from "./pane.js" */

/**
 * @typedef {object} Place
 * @property {number} graph
 * @property {number} picture an index of the graph's pictures
 * @property {number} [node] selected, and with it its partner
 * @property {number} [fold] the selected box, if it is no node
 */

/** The boxes that draw one of these nodes or, failing that, stand for it. @param {Picture} picture @param {number[]} nodes */
function boxesOf(picture, nodes) {
  const found = nodes.flatMap((node) => {
    const drawing = picture.boxes.flatMap((box, id) => (box.nodes.includes(node) ? [id] : []));
    return drawing.length > 0 ? drawing : [picture.boxes.findIndex((box) => box.holds?.includes(node))];
  });
  return [...new Set(found)].filter((id) => id >= 0);
}

/** Whether the node can be seen, in a box of its own or in a chip. @param {Picture} picture @param {number} node */
function shows(picture, node) {
  return boxesOf(picture, [node]).some((id) => !picture.boxes[id].fold);
}

export class Viewer {
  /** @type {Place} */
  place = { graph: -1, picture: 0 };
  /** @type {Picture | undefined} */
  picture;
  /** @type {number[]} those with a ring, the selected node's own first */
  boxes = [];
  /** @type {(() => void | Promise<void>)[]} */
  #listeners = [];
  /** Moves wait for data, so they queue: each starts from where the last one ended. */
  #moves = Promise.resolve();
  #pendingMoves = 0;

  /** @param {Report} report @param {(error: unknown) => void} onError */
  constructor(report, onError) {
    this.report = report;
    this.onError = onError;
    /** @type {Stage} */
    this.stage = new Stage({
      click: (pane, shape) => this.#click(pane, shape),
      doubleClick: () => this.enter(),
      toolTip: (pane, shape) => {
        const node = this.#nodeIn(pane, shape.box);
        return node === undefined ? (this.picture?.boxes[shape.box].fold?.title ?? "") : report.nameOf(node);
      },
    });
    addEventListener("popstate", () => this.#move(() => this.#placeInAddress()));
  }

  get graph() {
    return this.report.graphs[this.place.graph];
  }

  /** @param {() => void | Promise<void>} listener called after each move */
  listen(listener) {
    this.#listeners.push(listener);
  }

  start() {
    this.#move(() => this.#placeInAddress());
  }

  /** @param {number} graph */
  goToGraph(graph) {
    this.#move(() => ({ graph, picture: 0 }));
  }

  /** @param {number} node */
  goToNode(node) {
    this.goToChosen(() => node);
  }

  /** @param {() => number | undefined | Promise<number | undefined>} choose asked once the earlier moves are done */
  goToChosen(choose) {
    this.#move(async () => {
      const node = await choose();
      return node === undefined ? undefined : this.#placeOf(node);
    });
  }

  /** @param {number} picture */
  showPicture(picture) {
    this.#move(() => ({ graph: this.place.graph, picture, node: this.place.node }));
  }

  deselect() {
    this.#move(() => ({ graph: this.place.graph, picture: this.place.picture }));
  }

  /** @param {1 | -1} direction */
  stepChange(direction) {
    const { changes, nodes } = this.report;
    this.goToChosen(() => {
      const at = this.changeIndex();
      if (at >= 0) return changes.at((at + direction) % changes.length);
      const isHere = (/** @type {number} */ node) => nodes.graphs[node] === this.place.graph;
      return direction > 0 ? (changes.find(isHere) ?? changes.at(0)) : (changes.findLast(isHere) ?? changes.at(-1));
    });
  }

  /** @param {1 | -1} direction */
  stepRewrite(direction) {
    const { rewrites } = this.report;
    this.goToChosen(async () => {
      const at = (await this.details())?.patch?.[0] ?? (direction > 0 ? -1 : 0);
      return rewrites.at((at + direction) % rewrites.length)?.results[0];
    });
  }

  /** Goes into the selected node's callee, or to the first node of the selected fold, a change if it has one. */
  enter() {
    this.#move(async () => {
      const callees = (await this.details())?.callees;
      if (callees) return { graph: callees.find((any) => this.report.graphs[any].isChanged) ?? callees[0], picture: 0 };
      const held = this.place.fold === undefined ? undefined : this.picture?.boxes[this.place.fold].holds;
      return held && this.#placeOf(held.find((node) => this.report.statusOf(node) !== "same") ?? held[0]);
    });
  }

  goToCaller() {
    this.#move(() => (this.graph.caller === undefined ? undefined : this.#placeOf(this.graph.caller)));
  }

  /** Of the selected node among all the changes, or -1. */
  changeIndex() {
    return this.place.node === undefined ? -1 : this.report.changes.indexOf(this.report.latestOf(this.place.node));
  }

  /** Of the selected node. */
  async details() {
    return this.place.node === undefined ? undefined : this.report.details(this.place.node);
  }

  /** The one on this pane's side. @param {Pane} pane @param {number} box */
  #nodeIn(pane, box) {
    const isLast = pane === this.stage.panes.at(-1);
    return this.picture?.boxes[box].nodes.at(isLast ? -1 : 0);
  }

  /** @param {Pane} pane @param {Shape | undefined} shape */
  #click(pane, shape) {
    if (!shape) return this.deselect();
    const ends = shape.kind === "inputs" || shape.kind === "users" ? pane.farEndsOf(shape) : [];
    const box = ends.length === 1 ? ends[0] : shape.box;
    const node = this.#nodeIn(pane, box);
    const { graph, picture } = this.place;
    this.#move(() => ({ graph, picture, node, fold: node === undefined ? box : undefined }), box !== shape.box);
  }

  /** Here if it can be seen here, else in the first picture of its graph that shows it. @param {number} node */
  async #placeOf(node) {
    if (this.picture && shows(this.picture, node))
      return { graph: this.place.graph, picture: this.place.picture, node };
    const graph = this.report.nodes.graphs[node];
    for (const [picture, { number }] of this.report.graphs[graph].pictures.entries()) {
      if (shows(await this.report.picture(number), node)) return { graph, picture, node };
    }
    return { graph, picture: graph === this.place.graph ? this.place.picture : 0, node };
  }

  /** @returns {Place | Promise<Place>} */
  #placeInAddress() {
    const [, graph, picture, node] = (/^#(\d+)\.(\d+)(?:\.(\d+))?$/.exec(location.hash) ?? []).map(Number);
    const { graphs, nodes, firstGraph, selected } = this.report.index;
    if (graph < graphs.length && picture < Math.max(1, graphs[graph].pictures.length))
      return { graph, picture, node: node < nodes.ops.length ? node : undefined };
    return { graph: firstGraph, picture: 0, node: selected };
  }

  /** @param {() => Place | undefined | Promise<Place | undefined>} choose */
  #move(choose, movesCamera = true) {
    document.body.ariaBusy = "true";
    this.#pendingMoves++;
    this.#moves = this.#moves
      .then(choose)
      .then((place) => place && this.#arrive(place, movesCamera))
      .catch(this.onError)
      .finally(() => {
        document.body.ariaBusy = String(--this.#pendingMoves > 0);
      });
  }

  /** @param {Place} place @param {boolean} movesCamera */
  async #arrive(place, movesCamera) {
    const isElsewhere = place.graph !== this.place.graph || place.picture !== this.place.picture;
    this.#record(place, isElsewhere && this.place.graph >= 0);
    if (isElsewhere) await this.#show(place);
    this.place = place;
    this.boxes = place.fold === undefined ? [] : [place.fold];
    if (this.picture && place.node !== undefined)
      this.boxes = boxesOf(this.picture, this.report.withPartner(place.node));
    await Promise.all(this.#listeners.map((listener) => listener()));
    // The listeners may have changed the room that the panes have.
    this.stage.measure();
    const shape = this.stage.boundsOf(this.boxes[0]);
    if (isElsewhere) this.stage.camera.frame(shape ?? this.stage.firstInterest());
    else if (shape && movesCamera) this.stage.camera.bringIntoView(shape);
    this.stage.select(this.boxes);
  }

  /** @param {Place} place */
  async #show(place) {
    const { name, pictures } = this.report.graphs[place.graph];
    this.picture = pictures.length > 0 ? await this.report.picture(pictures[place.picture].number) : undefined;
    if (this.picture) return this.stage.show(this.picture);
    this.stage.showNothing(`${name} is not drawn. ${this.report.index.limits} Export with --graph to draw it.`);
  }

  /** Puts a place in the address, so that Back, Reload and links work. @param {Place} place @param {boolean} isStep */
  #record({ graph, picture, node }, isStep) {
    const hash = `#${[graph, picture, node].filter((part) => part !== undefined).join(".")}`;
    if (hash === location.hash) return;
    try {
      history[isStep ? "pushState" : "replaceState"](null, "", hash);
    } catch {
      // A sandboxed frame, such as a notebook's, has no address of its own.
    }
  }
}
