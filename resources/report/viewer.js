// Where the reader is, and the moves to other places. Each is a step in the browser's history.

import { addressOf, pictureKeyOf, unselected } from "./address.js";
import { drawInstance } from "./instance.js";
import { drawNeighbourhood } from "./neighbourhood.js";
import { boxesOf, boxesOfInstance, Places } from "./places.js";
import { Stage } from "./stage.js";

/** @import { Place } from "./address.js" */
/** @import { Picture, Point, Report, Shape } from "./data.js" */
/** @import { Pane } from "./pane.js" */

/**
 * @typedef {object} Move
 * @property {boolean} [isRetraced] the history already holds the place, as it does after Back
 * @property {boolean} [isInView] what it selects was clicked, so the camera stays if it can
 */

export class Viewer {
  /** @type {Place} */
  place = { view: "graph", graph: -1 };
  /** @type {Picture | undefined} */
  picture;
  /** @type {number[]} the selected node and its partner, then the rest of a selected instance */
  nodes = [];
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
    /** @type {Places} */
    this.places = new Places(report, () => this);
    /** @type {Stage} */
    this.stage = new Stage(report.index.arrangement, {
      click: (pane, shape) => this.#click(pane, shape),
      doubleClick: () => this.enter(),
      opOf: (pane, shape) => report.nodes.ops[this.#nodeIn(pane, shape.box) ?? -1] ?? "",
      toolTip: (pane, shape) => {
        const node = shape.leadsTo ?? this.#nodeIn(pane, shape.box);
        const { part, fold } = this.picture?.boxes[shape.box] ?? {};
        if (part !== undefined) return report.parts[part].title;
        return node === undefined ? (fold?.title ?? "") : report.nameOf(node);
      },
    });
    addEventListener("popstate", () => this.start());
    addEventListener("click", (event) => this.#followLink(event));
  }

  get graph() {
    return this.report.graphs[this.place.graph];
  }

  /** @param {() => void | Promise<void>} listener called after each move */
  listen(listener) {
    this.#listeners.push(listener);
  }

  /** Goes where the page's address says. */
  start() {
    const address = location.hash.slice(1);
    this.#move(() => this.places.at(address), { isRetraced: true });
  }

  /** @param {() => string | undefined | Promise<string | undefined>} choose an address, once the earlier moves are done */
  goTo(choose) {
    this.#move(async () => {
      const address = await choose();
      return address === undefined ? undefined : this.places.at(address);
    });
  }

  deselect() {
    this.#move(() => unselected(this.place), { isInView: true });
  }

  /** To the next instance if one is selected, and else to the next change. @param {1 | -1} direction */
  step(direction) {
    const { changes, nodes } = this.report;
    this.goTo(async () => {
      const patch = this.place.isInstance ? (await this.details())?.patch : undefined;
      if (patch) return this.#instanceBeside(patch, direction);
      const at = this.changeIndex();
      const isHere = (/** @type {number} */ node) => nodes.graphs[node] === this.place.graph;
      const first = direction > 0 ? (changes.find(isHere) ?? changes[0]) : (changes.findLast(isHere) ?? changes.at(-1));
      return changes.length === 0
        ? undefined
        : `node.${at < 0 ? first : changes.at((at + direction) % changes.length)}`;
    });
  }

  /** @param {1 | -1} direction */
  stepRewrite(direction) {
    this.goTo(async () => {
      const rewrite = this.report.rewriteBeside((await this.details())?.patch?.[0], direction);
      return rewrite === undefined ? undefined : `rewrite.${rewrite}`;
    });
  }

  /** Goes into the selected node's callee, or to the first node of the selected fold, a change if it has one. */
  enter() {
    this.goTo(async () => {
      const { report, place } = this;
      const callees = (await this.details())?.callees;
      if (callees) return this.addressOfCallee(callees.find((any) => report.graphs[any].isChanged) ?? callees[0]);
      const held = place.fold === undefined ? undefined : this.picture?.boxes[place.fold].holds;
      return held && `node.${held.find((node) => report.statusOf(node) !== "same") ?? held[0]}`;
    });
  }

  /** Of a graph that the selected node calls. @param {number} graph */
  addressOfCallee(graph) {
    const { callers = [], node } = this.place;
    return addressOf({ view: "graph", graph, callers: node === undefined ? callers : [...callers, node] });
  }

  /** Of the caller that was entered, or else the graph's first. In the map, of the part around this one. */
  addressAbove() {
    const { view, part, callers = [] } = this.place;
    if (view !== "graph") return part ? `map.${this.report.pathTo(part).at(-2)}` : undefined;
    const caller = callers.at(-1) ?? this.graph.caller;
    if (caller === undefined) return undefined;
    // With no picture named, the one that shows it is taken.
    return [`${this.report.nodes.graphs[caller]}..${caller}`, `via=${callers.slice(0, -1)}`].join("&");
  }

  /** The pictures of this graph, and the selected node's neighbourhood. */
  choices() {
    const { place, report } = this;
    const centre = place.node ?? place.near;
    if (place.view !== "graph") return [];
    /** @type {{label: string, place: Place}[]} */
    const choices = this.graph.pictures.map(({ label }, picture) => ({
      label,
      place: { ...place, picture, near: undefined, fold: undefined },
    }));
    if (centre !== undefined && report.hasCard(centre))
      choices.push({ label: "Neighbours", place: { ...place, near: place.near ?? centre } });
    return choices.map((choice) => ({
      label: choice.label,
      address: addressOf(choice.place),
      isShown: pictureKeyOf(choice.place) === pictureKeyOf(place),
    }));
  }

  /** Of the selected node among all the changes, or -1. */
  changeIndex() {
    return this.place.node === undefined ? -1 : this.report.changes.indexOf(this.report.latestOf(this.place.node));
  }

  /** Of the selected node. */
  async details() {
    return this.place.node === undefined ? undefined : this.report.details(this.place.node);
  }

  /** Past a rewrite's last instance comes the next rewrite. @param {[number, number]} patch @param {1 | -1} direction */
  #instanceBeside([rewrite, instance], direction) {
    const { rewrites } = this.report;
    if (instance + direction in rewrites[rewrite].results) return `rewrite.${rewrite}.${instance + direction}`;
    const next = this.report.rewriteBeside(rewrite, direction) ?? rewrite;
    return `rewrite.${next}.${direction > 0 ? 0 : rewrites[next].results.length - 1}`;
  }

  /** A click with a key held is the browser's, which opens a tab or a window. @param {MouseEvent} event */
  #followLink(event) {
    const href = event.target instanceof Element ? event.target.closest("a")?.getAttribute("href") : undefined;
    if (!href || event.button !== 0 || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    this.goTo(() => href.slice(1));
  }

  /** The one on this pane's side. @param {Pane} pane @param {number} box */
  #nodeIn(pane, box) {
    const isLast = pane === this.stage.panes.at(-1);
    return this.picture?.boxes[box].nodes.at(isLast ? -1 : 0);
  }

  /** @param {Pane} pane @param {Shape | undefined} shape */
  #click(pane, shape) {
    if (!shape || this.place.view === "map") return this.deselect();
    const ends = shape.kind === "inputs" || shape.kind === "users" ? pane.farEndsOf(shape) : [];
    const box = ends.length === 1 ? ends[0] : shape.box;
    const node = shape.leadsTo ?? this.#nodeIn(pane, box);
    const place = unselected(this.place);
    // A neighbourhood follows the selection, which is how one walks on.
    const near = place.near === undefined ? undefined : node;
    this.#move(() => ({ ...place, near, node, fold: node === undefined ? box : undefined }), {
      isInView: box === shape.box,
    });
  }

  /** @param {() => Place | undefined | Promise<Place | undefined>} choose @param {Move} move */
  #move(choose, move = {}) {
    document.body.ariaBusy = "true";
    this.#pendingMoves++;
    this.#moves = this.#moves
      .then(choose)
      .then((place) => place && this.#arrive({ ...place, callers: place.callers ?? this.#callersOf(place) }, move))
      .catch(this.onError)
      .finally(() => {
        document.body.ariaBusy = String(--this.#pendingMoves > 0);
      });
  }

  /** Those of the way here that also lead there. @param {Place} place */
  #callersOf({ graph }) {
    const { callers = [] } = this.place;
    if (graph === this.place.graph) return callers;
    const depth = callers.findLastIndex((caller) => this.report.nodes.graphs[caller] === graph);
    return callers.slice(0, Math.max(0, depth));
  }

  /** @param {Place} place @param {Move} move */
  async #arrive(place, { isRetraced = false, isInView = false }) {
    const { report, stage } = this;
    const isElsewhere = pictureKeyOf(place) !== pictureKeyOf(this.place);
    const lastCamera = this.#record(place, isRetraced);
    if (isElsewhere) this.picture = await this.#pictureAt(place);
    const pair = place.node === undefined ? [] : report.withPartner(place.node);
    this.nodes = [...new Set([...pair, ...(place.isInstance ? await report.instanceAround(pair[0]) : [])])];
    this.place = place;
    this.boxes = this.#selectedBoxes();
    // The listeners may change the room that the panes have, so they come first.
    await Promise.all(this.#listeners.map((listener) => listener()));
    if (isElsewhere && place.near !== undefined && place.isInstance) {
      // It is folded to fit that room.
      this.picture = await this.#pictureAt(place);
      this.boxes = this.#selectedBoxes();
    }
    if (isElsewhere) stage.show(this.picture, this.#linksOfBoxes(), place.near !== undefined && !place.isInstance);
    const hasResized = stage.measure();
    const centre = this.picture && place.near !== undefined ? boxesOf(this.picture, [place.near]) : [];
    const start = place.view === "map" ? [0] : centre;
    const interest = stage.boundsOf(place.isInstance ? this.boxes : [...this.boxes, ...start].slice(0, 1));
    if (lastCamera) stage.camera.moveTo(lastCamera.centre, lastCamera.zoom);
    else if (isElsewhere || place.isInstance)
      stage.frame(interest ?? stage.firstInterest(this.picture?.boxes ?? []), place.isInstance);
    else if (interest && (hasResized || !isInView)) stage.bringIntoView(interest);
    stage.select(this.boxes);
  }

  /** By box of a map: where it leads. The part that is already entered leads on to its nodes. */
  #linksOfBoxes() {
    const { place, picture, report } = this;
    return (place.view === "map" ? (picture?.boxes ?? []) : []).map(({ part, nodes }) => {
      if (part !== undefined && part !== place.part) return `map.${part}`;
      return `node.${part === undefined ? nodes.at(-1) : report.parts[part].node}`;
    });
  }

  #selectedBoxes() {
    const { place, picture } = this;
    if (!picture) return [];
    if (place.view === "map")
      return picture.boxes.flatMap((box, id) => (place.part && box.part === place.part ? id : []));
    if (place.fold !== undefined) return [place.fold];
    return (place.isInstance ? boxesOfInstance : boxesOf)(picture, this.nodes);
  }

  /** @param {Place} place */
  #pictureAt({ view, graph, picture = 0, near, isInstance = false, part = 0 }) {
    const { report } = this;
    if (view === "summary") return undefined;
    if (near !== undefined && isInstance)
      return drawInstance(report, near, (any, size) => this.stage.zoomToShow(any, size));
    if (near !== undefined) return drawNeighbourhood(report, near);
    if (view === "map") return report.map(report.parts[part].picture ?? 0);
    const number = report.graphs[graph].pictures.at(picture)?.number;
    return number === undefined ? undefined : report.picture(number);
  }

  /**
   * Puts a place in the address, so that Back, Reload and links work.
   * @param {Place} place @param {boolean} isRetraced
   * @returns {{centre: Point, zoom: number} | null} the camera as it was when the reader last left this step
   */
  #record(place, isRetraced) {
    const hash = `#${addressOf(place)}`;
    const { centre, zoom } = this.stage.camera;
    try {
      if (isRetraced) {
        history.replaceState(history.state, "", hash);
        return history.state;
      }
      if (hash === location.hash) return null;
      history.replaceState({ centre, zoom }, "");
      history.pushState(null, "", hash);
    } catch {
      // A sandboxed frame, such as a notebook's, has no address of its own.
    }
    return null;
  }
}
