// The panes of the picture on show, with their camera.

import { Camera } from "./camera.js";
import { COLOR_ROLES } from "./data.js";
import { byId, make } from "./dom.js";
import { READABLE_ZOOM, viewAround, zoomsFor } from "./framing.js";
import { clamp, encloses, united } from "./geometry.js";
import { attachGestures } from "./gestures.js";
import { Pane } from "./pane.js";

/** @import { Arrangement, Box, Picture, Rect, Shape, Size } from "./data.js" */

/**
 * @typedef {object} StageListener
 * @property {(pane: Pane, shape: Shape | undefined) => void} click
 * @property {() => void} doubleClick on the box that the clicks selected
 * @property {(pane: Pane, shape: Shape) => string} toolTip
 * @property {(pane: Pane, shape: Shape) => string} opOf of a node
 */

/** In pixels: less than this is too narrow for two panes. */
const LEAST_WIDTH_FOR_TWO = 600;
/** Side by side is the more familiar, so stacking has to gain something. */
const LEAST_GAIN = 1.1;
const CAPTION_HEIGHT = 29;

export class Stage {
  /** @type {Pane[]} */
  panes = [];
  camera = new Camera(() => this.#redraw());
  #sizes = new ResizeObserver(() => this.measure());

  #mayStackToFit = false;

  /** @param {Arrangement} arrangement as it was asked for @param {StageListener} listener */
  constructor(arrangement, listener) {
    this.arrangement = arrangement;
    this.listener = listener;
    addEventListener("resize", () => this.#arrange());
  }

  /**
   * @param {Picture | undefined} picture @param {string[]} links by box, the addresses of those that are links
   * @param {boolean} isPassing it is one of a walk, whose panes must not jump about
   */
  show(picture, links, isPassing) {
    this.#sizes.disconnect();
    this.panes = picture?.panes.map((data) => new Pane(data, picture.marks, links, this.listener.opOf)) ?? [];
    if (!picture) return byId("panes").replaceChildren(make("p", "faint", "This graph has no nodes."));
    for (const pane of this.panes) this.#listenTo(pane);
    byId("panes").replaceChildren(...this.panes.map((pane) => pane.element));
    this.camera.picture = picture;
    this.#mayStackToFit = this.arrangement === "auto" && !isPassing;
    this.#arrange();
    this.#sizes.observe(this.panes[0].surface);
  }

  /** Whether the panes have another size than they had. */
  measure() {
    const { width, height } = this.panes[0]?.surface.getBoundingClientRect() ?? this.camera.viewport;
    const old = this.camera.viewport;
    const hasResized = width > 0 && height > 0 && (width !== old.width || height !== old.height);
    if (hasResized) this.camera.resize(width, height);
    return hasResized;
  }

  /** Shows all of a picture that can be read so, and else the part around `interest`. @param {Rect} interest */
  frame(interest, needsAll = false) {
    const { picture, viewport, zoomToFit } = this.camera;
    if (zoomToFit >= READABLE_ZOOM) this.camera.fit();
    else this.#lookAt(interest, zoomsFor(interest, needsAll, picture, viewport));
  }

  /** Moves only if it must. @param {Rect} interest */
  bringIntoView(interest) {
    const { zoom, visibleArea } = this.camera;
    if (zoom < READABLE_ZOOM) this.frame(interest);
    else if (!encloses(visibleArea, interest)) this.#lookAt(interest, [zoom]);
  }

  /** @param {Rect} interest @param {number[]} zooms */
  #lookAt(interest, zooms) {
    const boxes = this.panes.flatMap((pane) => pane.data.shapes).filter((shape) => shape.kind !== "frame");
    const { centre, zoom } = viewAround(interest, boxes, this.camera.picture, this.camera.viewport, zooms);
    this.camera.moveTo(centre, zoom);
  }

  /** At which a part of a picture is whole, in panes that stand as they would for it. @param {Picture} picture @param {Size} part */
  zoomToShow(picture, part) {
    return this.#fit(part, picture.panes.length, this.#stacks(picture, this.arrangement === "auto"));
  }

  /** @param {Size} picture @param {number} panes @param {boolean} areStacked */
  #fit(picture, panes, areStacked) {
    const { width, height } = byId("panes").getBoundingClientRect();
    const [across, down] = areStacked ? [1, panes] : [panes, 1];
    return Math.min(width / across / picture.width, (height / down - CAPTION_HEIGHT) / picture.height, 1);
  }

  /** If the screen is narrow, or if more of the picture then fits. @param {Size} picture @param {boolean} mayStackToFit */
  #stacks(picture, mayStackToFit) {
    const isWide = mayStackToFit && this.#fit(picture, 2, true) > LEAST_GAIN * this.#fit(picture, 2, false);
    return (
      this.arrangement === "stacked" || byId("panes").getBoundingClientRect().width < LEAST_WIDTH_FOR_TWO || isWide
    );
  }

  #arrange() {
    byId("panes").classList.toggle("stacked", this.#stacks(this.camera.picture, this.#mayStackToFit));
  }

  /** @param {number[]} boxes */
  select(boxes) {
    for (const pane of this.panes) pane.select(boxes);
    this.#redraw();
  }

  /** In whichever pane has it. @param {number} box */
  shapeOf(box) {
    return this.panes.map((pane) => pane.shapeOf(box)).find(Boolean);
  }

  /** Of them all. @param {number[]} boxes @returns {Rect | undefined} */
  boundsOf(boxes) {
    const rects = boxes.flatMap((box) => this.#boundsOfBox(box) ?? []);
    return rects.length > 0 ? rects.reduce(united) : undefined;
  }

  /** What should be in view for a box to be understood: for a chip, its host too. @param {number} box @returns {Rect | undefined} */
  #boundsOfBox(box) {
    const own = this.shapeOf(box);
    // A box's chips follow it directly.
    let id = box;
    while (this.shapeOf(id)?.kind === "chip") id--;
    const host = this.shapeOf(id);
    if (!own || !host || host.kind === "frame") return own;
    return united(own, host);
  }

  /** Where to look first: the topmost change, or else the topmost box. What nothing uses comes last. @param {Box[]} boxes */
  firstInterest(boxes) {
    const rank = (/** @type {Shape} */ shape) =>
      boxes[shape.box].isDead ? 0 : clamp(shape.colorRole, COLOR_ROLES.quiet, COLOR_ROLES.removed);
    const shapes = this.panes.flatMap((pane) => pane.data.shapes);
    if (shapes.length === 0) return { x: 0, y: 0, width: 0, height: 0 };
    return shapes.reduce((best, shape) => ((rank(best) - rank(shape) || shape.y - best.y) < 0 ? shape : best));
  }

  #isRedrawDue = false;

  /** Once, however many moves led to it. */
  #redraw() {
    if (this.#isRedrawDue) return;
    this.#isRedrawDue = true;
    queueMicrotask(() => {
      this.#isRedrawDue = false;
      for (const pane of this.panes) pane.follow(this.camera);
      const percent = 100 * this.camera.zoom;
      byId("zoom").textContent = `${percent < 1 ? percent.toPrecision(1) : Math.round(percent)}%`;
    });
  }

  /** @param {Pane} pane */
  #listenTo(pane) {
    attachGestures(pane.surface, this.camera, {
      click: (point) => this.listener.click(pane, pane.shapeAt(point)),
      doubleClick: () => this.listener.doubleClick(),
      hover: (point) => {
        const shape = pane.shapeAt(point);
        pane.surface.classList.toggle("over-box", shape !== undefined);
        pane.surface.title = shape ? this.listener.toolTip(pane, shape) : "";
      },
    });
  }
}
