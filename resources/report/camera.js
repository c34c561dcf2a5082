// Which part of a picture the panes show. They share one camera, so they move together.

/** @import { Point, Rect } from "./data.js" */

const LARGEST_ZOOM = 4;
const READABLE_ZOOM = 0.58;
/** Where a picture must be cut anyway. */
const COMFORTABLE_ZOOM = 0.8;
const LARGEST_FIT = 1.15;

/**
 * The centre nearest to `wanted` that leaves no empty band beside the picture.
 * @param {number} wanted @param {number} size @param {number} visible
 */
function withinPicture(wanted, size, visible) {
  return size <= visible ? size / 2 : clamp(wanted, visible / 2, size - visible / 2);
}

/** @param {number} value @param {number} least @param {number} most */
function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

/** @param {Rect} outer @param {Rect} inner */
export function encloses(outer, inner) {
  return (
    inner.x >= outer.x &&
    inner.y >= outer.y &&
    inner.x + inner.width <= outer.x + outer.width &&
    inner.y + inner.height <= outer.y + outer.height
  );
}

export class Camera {
  zoom = 1;
  centre = { x: 0, y: 0 };
  /** In pixels. */
  viewport = { width: 1, height: 1 };
  /** In points. */
  picture = { width: 1, height: 1 };

  /** @param {() => void} onMove */
  constructor(onMove) {
    this.onMove = onMove;
  }

  /** @returns {Rect} */
  get visibleArea() {
    const { width, height } = this.viewport;
    return { ...this.toPicture({ x: 0, y: 0 }), width: width / this.zoom, height: height / this.zoom };
  }

  get zoomToFit() {
    return Math.min(this.viewport.width / this.picture.width, this.viewport.height / this.picture.height, LARGEST_FIT);
  }

  /** @param {Point} pixel */
  toPicture(pixel) {
    return {
      x: this.centre.x + (pixel.x - this.viewport.width / 2) / this.zoom,
      y: this.centre.y + (pixel.y - this.viewport.height / 2) / this.zoom,
    };
  }

  /** @param {number} width @param {number} height */
  resize(width, height) {
    // A notice that comes or goes below the panes must not move the picture.
    this.centre.y += (height - this.viewport.height) / 2 / this.zoom;
    this.viewport = { width, height };
    this.onMove();
  }

  /** @param {Point} centre @param {number} zoom */
  moveTo(centre, zoom) {
    // Some of the picture always stays in view.
    const slackX = (0.4 * this.viewport.width) / zoom;
    const slackY = (0.4 * this.viewport.height) / zoom;
    this.centre = {
      x: clamp(centre.x, -slackX, this.picture.width + slackX),
      y: clamp(centre.y, -slackY, this.picture.height + slackY),
    };
    this.zoom = zoom;
    this.onMove();
  }

  /** @param {number} x @param {number} y in pixels */
  panBy(x, y) {
    this.moveTo({ x: this.centre.x - x / this.zoom, y: this.centre.y - y / this.zoom }, this.zoom);
  }

  /** @param {number} factor @param {Point} pixel stays where it is */
  zoomBy(factor, pixel = { x: this.viewport.width / 2, y: this.viewport.height / 2 }) {
    const zoom = clamp(this.zoom * factor, Math.min(this.zoom, this.zoomToFit / 2), LARGEST_ZOOM);
    const fixed = this.toPicture(pixel);
    const share = this.zoom / zoom;
    this.moveTo(
      { x: fixed.x + (this.centre.x - fixed.x) * share, y: fixed.y + (this.centre.y - fixed.y) * share },
      zoom,
    );
  }

  fit() {
    this.moveTo({ x: this.picture.width / 2, y: this.picture.height / 2 }, this.zoomToFit);
  }

  /** Shows all of a picture that can be read so, and else the part around `interest`. @param {Rect} interest */
  frame(interest) {
    const across = this.viewport.width / this.picture.width;
    const partial = across >= READABLE_ZOOM ? Math.min(across, 1) : COMFORTABLE_ZOOM;
    this.centreOn(interest, this.zoomToFit >= READABLE_ZOOM ? this.zoomToFit : partial);
  }

  /** Moves only if it must. @param {Rect} rect */
  bringIntoView(rect) {
    if (this.zoom < READABLE_ZOOM) this.frame(rect);
    else if (!encloses(this.visibleArea, rect)) this.centreOn(rect, this.zoom);
  }

  /** @param {Rect} rect @param {number} zoom */
  centreOn(rect, zoom) {
    const width = this.viewport.width / zoom;
    const height = this.viewport.height / zoom;
    // Of a box larger than the pane, its head is what matters.
    const x = withinPicture(rect.x + Math.min(rect.width, width) / 2, this.picture.width, width);
    const y = withinPicture(rect.y + Math.min(rect.height, 0.8 * height) / 2, this.picture.height, height);
    this.moveTo({ x, y }, zoom);
  }
}
