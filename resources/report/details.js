// The inspector: renders the page of the selected node or fold, and else those of the graph on show and the files.

import { byId, faint, link, make, PagedList, wrappable } from "./dom.js";
import { renderTable } from "./tables.js";

/** @import { Item, List, Page, Span } from "./data.js" */
/** @import { Child } from "./dom.js" */
/** @import { Viewer } from "./viewer.js" */

const FIRST_LISTED = 12;

export class DetailsPanel {
  /** @type {number[]} of the selected node */
  #callees = [];

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.report = viewer.report;
    viewer.listen(async () => {
      const element = byId("details");
      const contents = await this.#contents();
      // A link that the keyboard followed is about to go.
      if (element.querySelector(":focus-visible")) element.focus();
      element.replaceChildren(...contents);
      element.scrollTop = 0;
    });
  }

  async #contents() {
    const { report } = this;
    const { graph, picture, place } = this.viewer;
    this.#callees = (await this.viewer.details())?.callees ?? [];
    if (place.node !== undefined) {
      const [title, subtitles, , lists] = (await report.details(place.node)).page;
      const [, , tables] = (await report.details(report.latestOf(place.node))).page;
      return this.#page([title.length > 0 ? title : [report.nameOf(place.node)], subtitles, tables, lists]);
    }
    const fold = place.fold === undefined ? undefined : picture?.boxes[place.fold].fold;
    if (fold) {
      const hint = "Folded. Double-click it, or press Return, to see its nodes.";
      const [title, , tables, lists] = fold.page;
      return this.#page([
        title,
        [[report.index.isExcerpt ? "These nodes are not in this report." : hint]],
        tables,
        lists,
      ]);
    }
    const hint =
      report.changes.length > 0
        ? "Press N for the next change, or click a node for its details."
        : "Click a node for its details.";
    return [...this.#page(graph.page), ...this.#page(report.index.filesPage), make("h3", ""), make("p", "faint", hint)];
  }

  /** @param {Page} page */
  #page([title, subtitles, tables, lists]) {
    return [
      ...(title.length > 0 ? [make("h2", "", ...this.#text(title))] : []),
      ...subtitles.map((text) => make("p", "faint", ...this.#text(text))),
      ...tables.flatMap(renderTable),
      ...lists.flatMap((list) => this.#list(list)),
    ];
  }

  /** @param {List} list */
  #list([title, items]) {
    const makeRow = (/** @type {Item} */ [lead, node, ...text]) => {
      const name = node < 0 ? [] : [...this.#text([node]), faint(` ${this.report.nodes.ops[node]}`)];
      return make("div", "entry", ...(lead ? [faint(lead)] : []), make("span", "", ...name, ...this.#text(text)));
    };
    return [make("h3", "", title), new PagedList(items, makeRow, FIRST_LISTED).element];
  }

  /** @param {Span[]} spans */
  #text(spans) {
    return spans.flatMap((span) => this.#span(span));
  }

  /** @param {Span} span @returns {Child | Child[]} */
  #span(span) {
    if (typeof span === "string") return wrappable(span);
    if (typeof span === "number") return link("", `node.${span}`, ...wrappable(this.report.nameOf(span)));
    const { text, style, node, graph, isInstance } = span;
    if (node !== undefined) return link("", `node.${node}${isInstance ? "&instance" : ""}`, ...wrappable(text));
    if (graph !== undefined)
      return link(
        "",
        this.#callees.includes(graph) ? this.viewer.addressOfCallee(graph) : `${graph}.0`,
        ...wrappable(text),
      );
    if (style === "break") return make("br", "");
    return style === "strong"
      ? make("b", "", text)
      : make(style === "italic" ? "i" : "span", "faint", ...wrappable(text));
  }
}
