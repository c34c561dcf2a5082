// Turns the mouse, the wheel and fingers on a pane into moves of the camera, and clicks.

/** @import { Camera } from "./camera.js" */
/** @import { Point } from "./data.js" */

/** A press that moves fewer pixels is a click. */
const LEAST_DRAG = { mouse: 4, finger: 10 };
/** Not every browser counts taps, so a second one this soon and this near makes a double. */
const DOUBLE_TAP = { milliseconds: 350, pixels: 20 };
const PIXELS_PER_WHEEL_LINE = 33;
const WHEEL_PIXELS_PER_DOUBLING = 400;
/** A pinch on a touch pad arrives as small turns of the wheel with Ctrl held. */
const PINCH_PIXELS_PER_DOUBLING = 70;
const LARGEST_PINCH_STEP = 25;

/** @param {Point[]} points one or two */
function spanOf(points) {
  const [a, b = a] = points;
  return { middle: { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 }, length: Math.hypot(a.x - b.x, a.y - b.y) };
}

/** @param {Event} event */
function isOnLink({ target }) {
  return target instanceof Element && target.closest("a") !== null;
}

/** @type {{first: MouseEvent, onDouble: () => void} | undefined} */
let lastClick;

// A first click may open the details or redraw the panes, so the second counts wherever it then lands.
addEventListener(
  "click",
  (event) => {
    if (!lastClick) return;
    const { first, onDouble } = lastClick;
    lastClick = undefined;
    const isNear = Math.hypot(event.x - first.x, event.y - first.y) < DOUBLE_TAP.pixels;
    if (!isNear || (event.detail !== 2 && event.timeStamp - first.timeStamp > DOUBLE_TAP.milliseconds)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    onDouble();
  },
  { capture: true },
);

/**
 * @param {HTMLElement} surface
 * @param {Camera} camera
 * @param {Record<"click" | "hover", (point: Point) => void> & {doubleClick: () => void}} on told places in the picture
 */
export function attachGestures(surface, camera, on) {
  /** @type {Map<number, Point>} where each pressed pointer last moved the camera */
  const pointers = new Map();
  let hasDragged = false;
  const pixelOf = (/** @type {MouseEvent} */ event) => {
    const bounds = surface.getBoundingClientRect();
    return { x: event.clientX - bounds.left, y: event.clientY - bounds.top };
  };

  surface.addEventListener("pointerdown", (event) => {
    if (event.button > 1) return;
    hasDragged = pointers.size > 0;
    pointers.set(event.pointerId, pixelOf(event));
    // A link must get its own clicks, so there the capture waits for a drag.
    if (!isOnLink(event)) surface.setPointerCapture(event.pointerId);
  });
  surface.addEventListener("dragstart", (event) => event.preventDefault());
  surface.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    const pixel = pixelOf(event);
    if (!last) return on.hover(camera.toPicture(pixel));
    hasDragged ||= spanOf([last, pixel]).length >= LEAST_DRAG[event.pointerType === "touch" ? "finger" : "mouse"];
    if (!hasDragged) return;
    surface.setPointerCapture(event.pointerId);
    const from = spanOf([...pointers.values()]);
    pointers.set(event.pointerId, pixel);
    const to = spanOf([...pointers.values()]);
    camera.panBy(to.middle.x - from.middle.x, to.middle.y - from.middle.y);
    if (from.length > 0 && to.length > 0) camera.zoomBy(to.length / from.length, to.middle);
  });
  surface.addEventListener("pointerup", (event) => pointers.delete(event.pointerId));
  surface.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  surface.addEventListener("click", (event) => {
    // The keyboard clicks too, long after any drag.
    if (hasDragged && event.detail > 0) {
      event.preventDefault();
      return event.stopPropagation();
    }
    // One click follows a link, and a second must not follow whichever is there next.
    lastClick = { first: event, onDouble: isOnLink(event) ? () => {} : on.doubleClick };
    if (!isOnLink(event)) on.click(camera.toPicture(pixelOf(event)));
  });

  const onWheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_WHEEL_LINE;
    const x = event.deltaX * unit;
    const y = event.deltaY * unit;
    if (event.shiftKey) return camera.panBy(0, -(x + y));
    if (Math.abs(x) > Math.abs(y)) return camera.panBy(-x, 0);
    const isPinch = event.ctrlKey && Math.abs(y) <= LARGEST_PINCH_STEP;
    camera.zoomBy(2 ** (-y / (isPinch ? PINCH_PIXELS_PER_DOUBLING : WHEEL_PIXELS_PER_DOUBLING)), pixelOf(event));
  };
  surface.addEventListener("wheel", onWheel, { passive: false });
}
