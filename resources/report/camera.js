// Which part of a picture the panes show. They share one camera, so they move together.

import { clamp } from "./geometry.js";

/** @import { Point, Rect } from "./data.js" */

const LARGEST_ZOOM = 4;
const LARGEST_FIT = 1.15;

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
}
