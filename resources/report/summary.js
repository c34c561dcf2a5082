// The summary: of the pages that opdiff laid out for several screens, the one that suits the room.

import { byId, makeSvg } from "./dom.js";

/** @import { SummaryPage } from "./data.js" */
/** @import { Viewer } from "./viewer.js" */

/** A page may shrink or grow this far to fit, and grows further only on a screen that no page is large enough for. */
const SUMMARY_SCALES = { least: 0.93, most: 1.3, largest: 2 };

/** @param {SummaryPage} page */
function summaryElement({ width, height, markup, links }) {
  const svg = makeSvg("svg", { viewBox: `0 0 ${width} ${height}` });
  // SVG that opdiff wrote with its text escaped.
  svg.innerHTML = markup;
  for (const { address, words, ...rect } of links) {
    const [link, title] = [makeSvg("a", { href: `#${address}`, "aria-label": words }), makeSvg("title")];
    title.textContent = words;
    link.append(title, makeSvg("rect", { ...rect, rx: 4 }));
    svg.append(link);
  }
  return svg;
}

export class SummaryPanel {
  #element = byId("summary");
  /** @type {SummaryPage | undefined} */
  #page;
  #scrolled = 0;

  /** @param {Viewer} viewer @param {SummaryPage[]} pages the narrowest first */
  constructor(viewer, pages) {
    this.pages = pages;
    new ResizeObserver(() => this.#fit()).observe(this.#element);
    this.#element.addEventListener("scroll", () => {
      if (!this.#element.hidden) this.#scrolled = this.#element.scrollTop;
    });
    viewer.listen(() => {
      this.#element.hidden = viewer.place.view !== "summary";
      this.#fit();
      this.#element.scrollTop = this.#scrolled;
      // So that the arrow keys scroll it.
      if (document.activeElement === document.body) this.#element.focus();
    });
  }

  #fit() {
    const { clientWidth: width, offsetHeight: height } = this.#element;
    if (width === 0) return;
    const { least, most, largest } = SUMMARY_SCALES;
    const fit = (/** @type {SummaryPage} */ page) => Math.min(width / page.width, height / page.height);
    const area = (/** @type {SummaryPage} */ page) => Math.min(fit(page), most) ** 2 * page.width * page.height;
    const [whole] = this.pages.filter((page) => fit(page) >= least).sort((a, b) => area(b) - area(a));
    const page = whole ?? this.pages.findLast((any) => width / any.width >= least) ?? this.pages[0];
    if (page !== this.#page) this.#element.replaceChildren(summaryElement(page));
    this.#page = page;
    const scale = whole ? Math.min(fit(page), largest) : Math.min(width / page.width, most);
    this.#element.firstElementChild?.setAttribute("width", String(Math.floor(scale * page.width)));
  }
}
