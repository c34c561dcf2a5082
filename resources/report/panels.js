// Which panels stand beside the panes. The details give way when they have nothing to tell, and on a narrow screen the
// lists lie over the panes until something is chosen.

import { byId } from "./dom.js";

/** @import { Viewer } from "./viewer.js" */

export class Panels {
  #areDetailsClosed = false;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    viewer.listen(() => {
      document.body.dataset.view = viewer.place.view;
      this.showLists(false);
      this.#showDetails(this.#hasDetails() && !this.#areDetailsClosed);
    });
    byId("show-lists").addEventListener("click", () => this.showLists(!document.body.classList.contains("has-lists")));
    byId("show-details").addEventListener("click", () => {
      this.#areDetailsClosed = !byId("details").hidden && this.#hasDetails();
      this.#showDetails(Boolean(byId("details").hidden));
    });
    for (const type of ["input", "click"]) byId("query").addEventListener(type, () => this.showLists(true));
  }

  /** @param {boolean} areShown */
  showLists(areShown) {
    document.body.classList.toggle("has-lists", areShown);
    byId("show-lists").ariaPressed = String(areShown);
  }

  /** Hands the keyboard to the details, or back to the panes. */
  switchToDetails() {
    const details = byId("details");
    if (document.activeElement instanceof HTMLElement && details.contains(document.activeElement))
      return document.activeElement.blur();
    this.#areDetailsClosed = false;
    this.#showDetails(this.viewer.place.view === "graph");
    details.focus();
  }

  #hasDetails() {
    const { place, graph, report } = this.viewer;
    // Each file has a list that only names it.
    const hasNews = graph.changedProperties.length > 0 || report.index.filesPage[3].length > report.index.files.length;
    return place.view === "graph" && (place.node !== undefined || place.fold !== undefined || hasNews);
  }

  /** @param {boolean} areShown */
  #showDetails(areShown) {
    byId("details").hidden = !areShown;
    byId("show-details").ariaPressed = String(areShown);
  }
}
