// What the keys and the buttons do, and the dialog that lists the keys.

import { button, byId, make } from "./dom.js";

/** @import { Lists } from "./lists.js" */
/** @import { Panels } from "./panels.js" */
/** @import { Viewer } from "./viewer.js" */

const ZOOM_STEP = 1.25;
const PAN_STEP = 80;
const KEY_HELP = [
  ["N, P", "the next or previous change in any graph, or instance of a chosen rewrite"],
  ["Shift+N, Shift+P", "the next or previous rewrite"],
  ["/, Ctrl+F", "search"],
  ["F3, Shift+F3", "the next or previous match; in the search field, Return too"],
  ["Return, double-click", "enter the selected node's callee, or a fold"],
  ["U", "go up to the caller that was entered, or out of a part of the map"],
  ["Y, L, C", "the summary, the map, the changes"],
  ["V", "this graph's next picture: folded, in full, or the selected node's neighbours"],
  ["D", "give the details the keyboard, to scroll them, or take it back"],
  ["Esc", "select nothing"],
  ["Drag, arrows, Shift+wheel", "pan"],
  ["Page Up, Page Down", "pan by a screen"],
  ["Wheel, pinch, +, -", "zoom"],
  ["F, 1", "fit, or actual size"],
  ["Alt+←, Alt+→", "back and forward, step by step"],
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

/** @param {Viewer} viewer */
function nextPicture(viewer) {
  const choices = viewer.choices();
  return choices.at((choices.findIndex((choice) => choice.isShown) + 1) % choices.length)?.address;
}

/** @param {Viewer} viewer @param {Lists} lists @param {Panels} panels */
export function bindKeys(viewer, { searchTab }, panels) {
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
    n: () => viewer.step(1),
    p: () => viewer.step(-1),
    "Shift+n": () => viewer.stepRewrite(1),
    "Shift+p": () => viewer.stepRewrite(-1),
    "/": startSearch,
    Enter: () => viewer.enter(),
    u: () => viewer.goTo(() => viewer.addressAbove()),
    y: () => viewer.goTo(() => (viewer.report.hasOverview ? "summary" : undefined)),
    l: () => viewer.goTo(() => (viewer.report.hasOverview ? "map" : undefined)),
    c: () => viewer.goTo(() => "changes"),
    v: () => viewer.goTo(() => nextPicture(viewer)),
    d: () => panels.switchToDetails(),
    Escape: () => (document.activeElement?.closest("#details") ? panels.switchToDetails() : viewer.deselect()),
    "+": () => camera.zoomBy(ZOOM_STEP),
    "=": () => camera.zoomBy(ZOOM_STEP),
    "-": () => camera.zoomBy(1 / ZOOM_STEP),
    f: () => camera.fit(),
    1: () => camera.zoomBy(1 / camera.zoom),
    "?": () => dialog.showModal(),
  };

  /** @type {Record<string, () => void>} in a panel, these scroll it instead */
  const onPanes = {
    ArrowLeft: () => camera.panBy(PAN_STEP, 0),
    ArrowRight: () => camera.panBy(-PAN_STEP, 0),
    ArrowUp: () => camera.panBy(0, PAN_STEP),
    ArrowDown: () => camera.panBy(0, -PAN_STEP),
    PageUp: () => camera.panBy(0, 0.9 * camera.viewport.height),
    PageDown: () => camera.panBy(0, -0.9 * camera.viewport.height),
  };

  addEventListener("keydown", (event) => {
    const chord = chordOf(event);
    const pressesControl = chord === "Enter" && document.activeElement?.matches("a, button, summary");
    const isInPanel = viewer.place.view === "summary" || document.activeElement?.closest("#details, nav");
    const keys = event.target === query ? inQuery : { ...onPage, ...(isInPanel ? {} : onPanes) };
    const action = anywhere[chord] ?? keys[chord];
    if (!action || pressesControl || dialog.open) return;
    event.preventDefault();
    action();
  });
  // A button or link that the mouse pressed gives up the focus, so that Return goes on to act on the selection.
  addEventListener("click", ({ detail }) => {
    const focused = document.activeElement;
    if (detail > 0 && focused instanceof HTMLElement && focused.matches("a, button")) focused.blur();
  });
  const buttonKeys = { next: "n", previous: "p", "zoom-in": "+", "zoom-out": "-", fit: "f", help: "?" };
  for (const [id, key] of Object.entries(buttonKeys)) byId(id).addEventListener("click", onPage[key]);
}
