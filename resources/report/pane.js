// One pane. It has elements only for what is in or near the view, and from afar only for plain blots.

import { COLOR_ROLES } from "./data.js";
import { detour } from "./detour.js";
import { escaped, make, makeSvg } from "./dom.js";
import { encloses, grown, overlaps } from "./geometry.js";

/** @import { Camera } from "./camera.js" */
/** @import { Edge, PaneData, Point, Rect, Shape, Stub } from "./data.js" */

const ZOOM_FOR_ALL_TEXT = 0.6;
const ZOOM_FOR_SHAPES = 0.3;
const MOST_EDGES_FROM_AFAR = 1500;
const MOST_STUBS_IN_FULL = 200;
/** What is drawn reaches this share of the view past each of its sides. */
const SPARE = 0.5;
/** Covers what a box draws beyond its rectangle. */
const OVERHANG = 60;
const RING_GAP = 3;
/** In pixels. What is smaller than `least` both ways would be lost under its title. */
const FAR_TITLE = { size: 11, letter: 6.5, line: 18, least: { width: 24, height: 14 }, most: 200 };
/** Titles keep their size only if they are drawn anew this often. */
const ZOOM_BETWEEN_TITLES = 1.2;

export class Pane {
  /** @type {{area: Rect, zoom: number} | null} */
  #drawn = null;
  /** Elements are placed from here, since SVG's numbers are too coarse a million points down. */
  #origin = { x: 0, y: 0 };
  /** @type {Set<number>} */
  #selected = new Set();
  /** @type {Map<number, Shape>} each box's own shape, which comes before its tags and captions */
  #shapes = new Map();
  /** @type {Rect[][]} by level */
  #obstacles = [];
  /** @type {Map<Stub, Point[]>} */
  #routes = new Map();
  #layer = makeSvg("g");

  /**
   * @param {PaneData} data @param {string[]} marks @param {string[]} links by box, made of numbers
   * @param {(pane: Pane, shape: Shape) => string} opOf
   */
  constructor(data, marks, links, opOf) {
    this.opOf = opOf;
    this.links = links;
    this.data = data;
    this.marks = marks;
    for (const shape of data.shapes) if (!this.#shapes.has(shape.box)) this.#shapes.set(shape.box, shape);
    const svg = makeSvg("svg");
    svg.append(this.#layer);
    this.surface = make("div", "surface", svg);
    const [role, file, graph, scope] = data.caption;
    const caption = make(
      "div",
      "caption",
      make("b", "", role),
      make("span", "file", make("bdi", "", file)),
      make("span", "", graph),
      ...(scope ? [make("span", "scope", make("bdi", "", scope))] : []),
    );
    caption.title = [file, graph, scope].join("\n");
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
    const last = this.#drawn.zoom;
    if ([ZOOM_FOR_SHAPES, ZOOM_FOR_ALL_TEXT].some((least) => zoom < least !== last < least)) return false;
    return Math.max(zoom / last, last / zoom) < (zoom < ZOOM_FOR_ALL_TEXT ? ZOOM_BETWEEN_TITLES : 2);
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
    edges.sort((a, b) => Number(this.#isLit(a)) - Number(this.#isLit(b)) || a.colorRole - b.colorRole);
    const stubs = this.data.edges.filter((edge) => !edge.line && this.#isLit(edge)).slice(0, MOST_STUBS_IN_FULL);
    stubs.sort((a, b) => Number(!a.stub?.isControl) - Number(!b.stub?.isControl));
    const boxes = (/** @type {boolean} */ frames) => {
      const chosen = shapes.filter((shape) => (shape.kind === "frame") === frames);
      return isAfar ? this.#blots(chosen, zoom, frames) : chosen.map((shape) => this.#shape(shape));
    };
    const hasOnlyOps = !isAfar && zoom < ZOOM_FOR_ALL_TEXT;
    this.#layer.classList.toggle("afar", isAfar);
    this.#layer.classList.toggle("only-ops", hasOnlyOps);
    // The marks are SVG that opdiff wrote with its text escaped, and the rest is numbers.
    this.#layer.innerHTML = [
      boxes(true),
      stubs.map((stub) => this.#stub(stub)),
      edges.map((edge) => this.#edge(edge)),
      boxes(false),
      [...this.#selected].map((box) => this.#ring(box, zoom)),
      isAfar ? this.#farTitles(area, zoom) : [],
      hasOnlyOps ? shapes.filter((shape) => shape.kind === "node").map((shape) => this.#farOp(shape, zoom)) : [],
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

  /** @param {Shape} shape */
  #shape(shape) {
    const markup = this.#placed(shape, shape.kind);
    return shape.box < this.links.length ? `<a href="#${this.links[shape.box]}">${markup}</a>` : markup;
  }

  /** @param {Edge} edge */
  #edge(edge) {
    return edge.line ? this.#placed(edge.line, `edge role${edge.colorRole}${this.#isLit(edge) ? " lit" : ""}`) : "";
  }

  /** @param {Stub} stub */
  #routeOf(stub) {
    let route = this.#routes.get(stub);
    if (route) return route;
    this.#obstacles[stub.level] ??= this.data.obstacles[stub.level].map(([x, y, width, height]) => ({
      x,
      y,
      width,
      height,
    }));
    const [start, exit, entry, end] = stub.ends.map(([x, y]) => ({ x, y }));
    route = [start, ...detour(exit, entry, this.#obstacles[stub.level]), end];
    this.#routes.set(stub, route);
    return route;
  }

  /** Its line and its arrowhead, which points down or, at a chip, left. @param {Edge} edge */
  #stub({ stub, colorRole }) {
    if (!stub) return "";
    const route = this.#routeOf(stub);
    const [entry, end] = route.slice(-2);
    const course = `d="M${route.map(({ x, y }) => this.#at(x, y)).join("L")}"`;
    // Dashed lines that share a stretch would fill each other's gaps.
    const line = `${stub.isControl ? `<path class="ground" ${course}/>` : ""}<path class="line" ${course}/>`;
    const head = `<path d="M${this.#at(end.x, end.y)}${entry.y === end.y ? "l8 -4v8z" : "l-4 -8h8z"}"/>`;
    return `<g class="stub role${colorRole}${stub.isControl ? " control" : ""}">${line}${head}</g>`;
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

  /** In place of a node's own text, at a size that can be read. @param {Shape} shape @param {number} zoom */
  #farOp(shape, zoom) {
    const op = [...this.opOf(this, shape)];
    const room = Math.floor((shape.width * zoom) / FAR_TITLE.letter);
    const text = (op.length > room ? [...op.slice(0, room - 1), "…"] : op).join("");
    const place = `translate(${this.#at(shape.x + shape.width / 2, shape.y + shape.height / 2)}) scale(${1 / zoom})`;
    return `<text class="far-op" font-size="${FAR_TITLE.size}" transform="${place}">${escaped(text)}</text>`;
  }

  /** Those of the frames, folds and scopes that have room. @param {Rect} area @param {number} zoom */
  #farTitles(area, zoom) {
    const { size, letter, line, least, most } = FAR_TITLE;
    /** @type {Rect[]} */
    const taken = [];
    return this.data.titles.flatMap(([text, x, y, width, height]) => {
      const room = grown({ x, y, width: 0, height: 0 }, (text.length * letter) / 2 / zoom, line / 2 / zoom);
      const isLarge = width * zoom >= least.width || height * zoom >= least.height;
      if (taken.length === most || !isLarge || !overlaps(room, area) || taken.some((other) => overlaps(other, room)))
        return [];
      taken.push(room);
      const place = `translate(${this.#at(x, y)}) scale(${1 / zoom})`;
      return `<text class="far-title" font-size="${size}" transform="${place}">${escaped(text)}</text>`;
    });
  }

  /** One path for each colour role, changes on top, with at most one box to a pixel. @param {Shape[]} shapes @param {number} zoom @param {boolean} areFrames */
  #blots(shapes, zoom, areFrames) {
    /** @type {Map<number, string>[]} */
    const byColorRole = [];
    for (const { x, y, width, height, colorRole, kind } of shapes) {
      byColorRole[colorRole] ??= new Map();
      const pixel = Math.floor(y * zoom) * 2 ** 20 + Math.floor(x * zoom);
      if (kind !== "caption" && kind !== "portLabel" && !byColorRole[colorRole].has(pixel))
        byColorRole[colorRole].set(pixel, `M${this.#at(x, y)}h${width}v${height}h${-width}z`);
    }
    return byColorRole.flatMap((blots, colorRole) => {
      const classes = `blots role${colorRole}${colorRole >= COLOR_ROLES.holdsChanges ? " changed" : ""}${areFrames ? " frames" : ""}`;
      return `<path class="${classes}" d="${[...blots.values()].join("")}"/>`;
    });
  }
}
