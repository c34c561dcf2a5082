// One pane. It has elements only for what is in or near the view, and from afar only for plain blots.

import { encloses } from "./camera.js";
import { LOOKS } from "./data.js";
import { make, makeSvg } from "./dom.js";

/** @import { Camera } from "./camera.js" */
/** @import { Edge, PaneData, Point, Rect, Shape } from "./data.js" */

const ZOOM_FOR_SHAPES = 0.3;
const MOST_EDGES_FROM_AFAR = 1500;
const MOST_STUBS_IN_FULL = 200;
/** What is drawn reaches this share of the view past each of its sides. */
const SPARE = 0.5;
/** Covers what a box draws beyond its rectangle. */
const OVERHANG = 60;
const RING_GAP = 3;

/** @param {Rect} a @param {Rect} b */
function overlaps(a, b) {
  return a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height;
}

/** @param {Rect} rect @param {number} x @param {number} y */
function grown(rect, x, y) {
  return { x: rect.x - x, y: rect.y - y, width: rect.width + 2 * x, height: rect.height + 2 * y };
}

export class Pane {
  /** @type {{area: Rect, zoom: number} | null} */
  #drawn = null;
  /** Elements are placed from here, since SVG's numbers are too coarse a million points down. */
  #origin = { x: 0, y: 0 };
  /** @type {Set<number>} */
  #selected = new Set();
  /** @type {Map<number, Shape>} each box's own shape, which comes before its tags and captions */
  #shapes = new Map();
  #layer = makeSvg("g");

  /** @param {PaneData} data @param {string[]} marks */
  constructor(data, marks) {
    this.data = data;
    this.marks = marks;
    for (const shape of data.shapes) if (!this.#shapes.has(shape.box)) this.#shapes.set(shape.box, shape);
    const svg = makeSvg("svg");
    svg.append(this.#layer);
    this.surface = make("div", "surface", svg);
    const caption = make(
      "div",
      "caption",
      make("b", "", data.role),
      make("span", "file", make("bdi", "", data.file)),
      make("span", "", data.graph),
    );
    caption.title = `${data.file}\n${data.graph}`;
    this.element = make("section", "pane", caption, this.surface);
  }

  /** @param {number} box */
  shapeOf(box) {
    return this.#shapes.get(box);
  }

  /** The innermost one. @param {Point} point */
  shapeAt(point) {
    const spot = { ...point, width: 0, height: 0 };
    return this.data.shapes.findLast((shape) => overlaps(shape, spot));
  }

  /** The boxes at the far ends of the stubs that a tag stands for. @param {Shape} tag */
  farEndsOf(tag) {
    const isInput = tag.kind === "inputs";
    const stubs = this.data.edges.filter((edge) => !edge.line && (isInput ? edge.to : edge.from) === tag.box);
    return [...new Set(stubs.map((edge) => (isInput ? edge.from : edge.to)))];
  }

  /** @param {number[]} boxes */
  select(boxes) {
    this.#selected = new Set(boxes);
    this.#drawn = null;
  }

  /** @param {Camera} camera */
  follow({ visibleArea: view, zoom }) {
    if (!this.#covers(view, zoom)) this.#draw(grown(view, SPARE * view.width, SPARE * view.height), zoom);
    const x = (this.#origin.x - view.x) * zoom;
    const y = (this.#origin.y - view.y) * zoom;
    this.#layer.setAttribute("transform", `translate(${x} ${y}) scale(${zoom})`);
  }

  /** @param {Rect} view @param {number} zoom */
  #covers(view, zoom) {
    if (!this.#drawn || !encloses(this.#drawn.area, view)) return false;
    return zoom < 2 * this.#drawn.zoom && zoom < ZOOM_FOR_SHAPES === this.#drawn.zoom < ZOOM_FOR_SHAPES;
  }

  /** @param {Rect} area @param {number} zoom */
  #draw(area, zoom) {
    this.#drawn = { area, zoom };
    this.#origin = { x: Math.round(area.x), y: Math.round(area.y) };
    const reach = grown(area, OVERHANG, OVERHANG);
    const isAfar = zoom < ZOOM_FOR_SHAPES;
    const shapes = this.data.shapes.filter((shape) => overlaps(shape, reach));
    let edges = this.data.edges.filter((edge) => edge.line && overlaps(edge.line, reach));
    if (isAfar && edges.length > MOST_EDGES_FROM_AFAR) edges = edges.filter((edge) => this.#isLit(edge));
    edges.sort((a, b) => Number(this.#isLit(a)) - Number(this.#isLit(b)) || a.look - b.look);
    const stubs = this.data.edges.filter((edge) => !edge.line && this.#isLit(edge)).slice(0, MOST_STUBS_IN_FULL);
    const boxes = (/** @type {boolean} */ frames) => {
      const chosen = shapes.filter((shape) => (shape.kind === "frame") === frames);
      return isAfar ? this.#blots(chosen, zoom, frames) : chosen.map((shape) => this.#placed(shape, shape.kind));
    };
    this.#layer.classList.toggle("afar", isAfar);
    // The marks are SVG that opdiff wrote with its text escaped, and the rest is numbers.
    this.#layer.innerHTML = [
      boxes(true),
      edges.map((edge) => this.#edge(edge)),
      boxes(false),
      stubs.map((stub) => this.#stub(stub)),
      [...this.#selected].map((box) => this.#ring(box, zoom)),
    ]
      .flat()
      .join("");
  }

  /** @param {Edge} edge */
  #isLit(edge) {
    return this.#selected.has(edge.from) || this.#selected.has(edge.to);
  }

  /** @param {number} x @param {number} y */
  #at(x, y) {
    return `${x - this.#origin.x} ${y - this.#origin.y}`;
  }

  /** @param {Point & {mark: number}} item @param {string} className */
  #placed(item, className) {
    return `<g class="${className}" transform="translate(${this.#at(item.x, item.y)})">${this.marks[item.mark]}</g>`;
  }

  /** @param {Edge} edge */
  #edge(edge) {
    return edge.line ? this.#placed(edge.line, `edge look${edge.look}${this.#isLit(edge) ? " lit" : ""}`) : "";
  }

  /** It has no lane, so it passes over whatever lies between its ends. @param {Edge} edge */
  #stub(edge) {
    const from = this.shapeOf(edge.from);
    const to = this.shapeOf(edge.to);
    if (!from || !to) return "";
    const start = { x: from.x + from.width - 10, y: from.y + from.height };
    const end = { x: to.x + to.width - 10, y: to.y };
    const curve = `C${this.#at(start.x, start.y + 60)} ${this.#at(end.x, end.y - 60)} ${this.#at(end.x, end.y)}`;
    return `<path class="stub" d="M${this.#at(start.x, start.y)}${curve}m-4 -7l4 7l4 -7"/>`;
  }

  /** @param {number} box @param {number} zoom */
  #ring(box, zoom) {
    const shape = this.shapeOf(box);
    if (!shape) return "";
    const gap = RING_GAP * Math.max(1, 0.6 / zoom);
    const { x, y, width, height } = grown(shape, gap, gap);
    const size = `width="${width}" height="${height}" rx="${shape.radius + gap}"`;
    return `<rect class="ring" transform="translate(${this.#at(x, y)})" ${size}/>`;
  }

  /** One path for each look, changes on top, with at most one box to a pixel. @param {Shape[]} shapes @param {number} zoom @param {boolean} areFrames */
  #blots(shapes, zoom, areFrames) {
    /** @type {Map<number, string>[]} */
    const byLook = [];
    for (const { x, y, width, height, look, kind } of shapes) {
      byLook[look] ??= new Map();
      const pixel = Math.floor(y * zoom) * 2 ** 20 + Math.floor(x * zoom);
      if (kind !== "caption" && !byLook[look].has(pixel))
        byLook[look].set(pixel, `M${this.#at(x, y)}h${width}v${height}h${-width}z`);
    }
    return byLook.flatMap((blots, look) => {
      const classes = `blots look${look}${look >= LOOKS.holdsChanges ? " changed" : ""}${areFrames ? " frames" : ""}`;
      return `<path class="${classes}" d="${[...blots.values()].join("")}"/>`;
    });
  }
}
