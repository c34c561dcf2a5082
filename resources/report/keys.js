// What the keys and the buttons do, and the dialog that lists the keys.

import { button, byId, make } from "./dom.js";

/** @import { Lists } from "./lists.js" */
/** @import { Viewer } from "./viewer.js" */

const ZOOM_STEP = 1.25;
const PAN_STEP = 80;
const KEY_HELP = [
  ["N, P", "the next or previous change, in any graph"],
  ["Shift+N, Shift+P", "the next or previous rewrite"],
  ["/, Ctrl+F", "search"],
  ["F3, Shift+F3", "the next or previous match; in the search field, Return too"],
  ["Return, double-click", "enter the selected node's callee, or a fold"],
  ["U", "go up to the caller"],
  ["V", "this graph's other picture: folded or in full"],
  ["Esc", "select nothing"],
  ["Drag, arrows, Shift+wheel", "pan"],
  ["Page Up, Page Down", "pan by a screen"],
  ["Wheel, pinch, +, -", "zoom"],
  ["F, 1", "fit, or actual size"],
  ["Alt+←, Alt+→", "back and forward among the graphs"],
];

function makeKeyDialog() {
  const dialog = /** @type {HTMLDialogElement} */ (byId("keys"));
  const rows = KEY_HELP.map(([keys, effect]) => make("tr", "", make("th", "", keys), make("td", "", effect)));
  dialog.append(
    make("h2", "", "Keys"),
    make("table", "", ...rows),
    button("", () => dialog.close(), "Close"),
  );
  return dialog;
}

/** "n", "Shift+n", "Ctrl+f". Shift is not named where it only serves to reach a sign. @param {KeyboardEvent} event */
function chordOf({ key, shiftKey, ctrlKey, metaKey, altKey }) {
  const shift = shiftKey && /^[a-z]/i.test(key) ? "Shift+" : "";
  return `${altKey ? "Alt+" : ""}${ctrlKey || metaKey ? "Ctrl+" : ""}${shift}${key.length === 1 ? key.toLowerCase() : key}`;
}

/** @param {Viewer} viewer @param {Lists} lists */
export function bindKeys(viewer, { searchTab }) {
  const { camera } = viewer.stage;
  const dialog = makeKeyDialog();
  const query = /** @type {HTMLInputElement} */ (byId("query"));
  const startSearch = () => {
    query.focus();
    query.select();
  };
  /** @type {Record<string, () => void>} */
  const anywhere = { "Ctrl+f": startSearch, F3: () => searchTab.step(1), "Shift+F3": () => searchTab.step(-1) };
  /** @type {Record<string, () => void>} */
  const inQuery = { Enter: anywhere.F3, "Shift+Enter": anywhere["Shift+F3"], Escape: () => query.blur() };
  /** @type {Record<string, () => void>} */
  const onPage = {
    n: () => viewer.stepChange(1),
    p: () => viewer.stepChange(-1),
    "Shift+n": () => viewer.stepRewrite(1),
    "Shift+p": () => viewer.stepRewrite(-1),
    "/": startSearch,
    Enter: () => viewer.enter(),
    u: () => viewer.goToCaller(),
    v: () => viewer.showPicture((viewer.place.picture + 1) % Math.max(1, viewer.graph.pictures.length)),
    Escape: () => viewer.deselect(),
    ArrowLeft: () => camera.panBy(PAN_STEP, 0),
    ArrowRight: () => camera.panBy(-PAN_STEP, 0),
    ArrowUp: () => camera.panBy(0, PAN_STEP),
    ArrowDown: () => camera.panBy(0, -PAN_STEP),
    PageUp: () => camera.panBy(0, 0.9 * camera.viewport.height),
    PageDown: () => camera.panBy(0, -0.9 * camera.viewport.height),
    "+": () => camera.zoomBy(ZOOM_STEP),
    "=": () => camera.zoomBy(ZOOM_STEP),
    "-": () => camera.zoomBy(1 / ZOOM_STEP),
    f: () => camera.fit(),
    1: () => camera.zoomBy(1 / camera.zoom),
    "?": () => dialog.showModal(),
  };

  addEventListener("keydown", (event) => {
    const chord = chordOf(event);
    const pressesControl = chord === "Enter" && document.activeElement?.matches("a, button, summary");
    const action = anywhere[chord] ?? (event.target === query ? inQuery : onPage)[chord];
    if (!action || pressesControl || dialog.open) return;
    event.preventDefault();
    action();
  });
  // A button that the mouse pressed gives up the focus, so that Return goes on to act on the selection.
  addEventListener("click", ({ detail }) => {
    const focused = document.activeElement;
    if (detail > 0 && focused instanceof HTMLButtonElement) focused.blur();
  });
  const buttonKeys = { next: "n", previous: "p", up: "u", "zoom-in": "+", "zoom-out": "-", fit: "f", help: "?" };
  for (const [id, key] of Object.entries(buttonKeys)) byId(id).addEventListener("click", onPage[key]);
}
