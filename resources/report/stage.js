// The panes of the picture on show, with their camera.

import { Camera } from "./camera.js";
import { COLOR_ROLES } from "./data.js";
import { byId, make } from "./dom.js";
import { attachGestures } from "./gestures.js";
import { Pane } from "./pane.js";

/** @import { Picture, Shape } from "./data.js" */

/**
 * @typedef {object} StageListener
 * @property {(pane: Pane, shape: Shape | undefined) => void} click
 * @property {() => void} doubleClick on the box that the clicks selected
 * @property {(pane: Pane, shape: Shape) => string} toolTip
 */

export class Stage {
  /** @type {Pane[]} */
  panes = [];
  camera = new Camera(() => this.#redraw());
  #sizes = new ResizeObserver(() => this.measure());

  /** @param {StageListener} listener */
  constructor(listener) {
    this.listener = listener;
  }

  /** @param {Picture} picture */
  show(picture) {
    this.panes = picture.panes.map((data) => new Pane(data, picture.marks));
    for (const pane of this.panes) this.#listenTo(pane);
    byId("panes").replaceChildren(...this.panes.map((pane) => pane.element));
    this.camera.picture = picture;
    this.#sizes.disconnect();
    this.#sizes.observe(this.panes[0].surface);
  }

  /** @param {string} reason */
  showNothing(reason) {
    this.panes = [];
    byId("panes").replaceChildren(make("p", "faint", reason));
  }

  measure() {
    const { width, height } = this.panes[0]?.surface.getBoundingClientRect() ?? this.camera.viewport;
    const old = this.camera.viewport;
    if (width > 0 && height > 0 && (width !== old.width || height !== old.height)) this.camera.resize(width, height);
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

  /** What should be in view for a box to be understood: for a chip, its host too. @param {number} box */
  boundsOf(box) {
    const own = this.shapeOf(box);
    // A box's chips follow it directly.
    let id = box;
    while (this.shapeOf(id)?.kind === "chip") id--;
    const host = this.shapeOf(id);
    if (!own || !host || host.kind === "frame") return own;
    return { ...own, x: host.x, width: own.x + own.width - host.x };
  }

  /** Where to look first: the topmost change, or else the topmost box. */
  firstInterest() {
    const rank = (/** @type {Shape} */ shape) =>
      Math.min(Math.max(shape.colorRole, COLOR_ROLES.quiet), COLOR_ROLES.removed);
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
