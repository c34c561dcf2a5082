// The three lists beside the panes: the rewrites, the graphs, and what a search finds.

import { COLOR_ROLES } from "./data.js";
import { button, byId, counted, make, PagedList, withCommas, wrappable } from "./dom.js";
import { searchNodes } from "./search.js";

/** @import { Viewer } from "./viewer.js" */

/** By status. */
const GLYPHS = [
  { text: "", colorRole: COLOR_ROLES.same },
  { text: "~", colorRole: COLOR_ROLES.changedAfter },
  { text: "−", colorRole: COLOR_ROLES.removed },
  { text: "+", colorRole: COLOR_ROLES.added },
];

/** @param {number} status */
function glyph(status) {
  return make("span", `glyph role${GLYPHS[status].colorRole}`, GLYPHS[status].text);
}

/** @param {string} title @param {string} remark */
function twoLines(title, remark) {
  return make("span", "", ...wrappable(title), make("small", "", remark));
}

class ListTab {
  element = make("div", "");
  /** @type {HTMLElement | undefined} */
  #current;

  /** @param {string} title @param {Viewer} viewer */
  constructor(title, viewer) {
    this.title = title;
    this.viewer = viewer;
    this.report = viewer.report;
  }

  /** Marks the row for where the viewer is. @param {HTMLElement | undefined} row */
  mark(row) {
    this.#current?.removeAttribute("aria-current");
    this.#current = row;
    row?.setAttribute("aria-current", "true");
    row?.scrollIntoView({ block: "nearest" });
  }
}

class ChangesTab extends ListTab {
  /** @type {Map<number, PagedList<number>>} of the rewrites that are open */
  #instances = new Map();

  /** @param {Viewer} viewer */
  constructor(viewer) {
    super("Changes", viewer);
    const { rewrites, graphs, index } = this.report;
    this.rewrites = new PagedList(rewrites, ({ title, results }, at) => {
      const choose = () => (this.#instances.has(at) ? this.#close(at) : viewer.goToNode(results[0]));
      const row = button("row", choose, make("b", "", `${withCommas(results.length)} ×`), make("span", "", title));
      row.ariaExpanded = "false";
      return make("div", "", row);
    });
    const properties = graphs.flatMap((graph, at) => graph.changedProperties.map((key) => ({ key, at })));
    const propertyRows = new PagedList(properties, ({ key, at }) =>
      button("row", () => viewer.goToGraph(at), glyph(1), twoLines(key, `a property of ${graphs[at].name}`)),
    );
    this.element.append(this.rewrites.element, propertyRows.element);
    const { verdict, headline } = index.comparison ?? {};
    const style = verdict === "inconclusive" ? `inconclusive role${COLOR_ROLES.holdsChanges}` : "faint";
    if (verdict !== "different") this.element.append(make("p", style, `${headline}.`));
    if (verdict === "different" && index.isExcerpt)
      this.element.append(make("p", "faint", "Only the rewrites that are drawn whole are listed."));
  }

  async follow() {
    const patch = (await this.viewer.details())?.patch;
    this.mark(patch && this.#open(patch[0]).rowAt(patch[1]));
  }

  /** @param {number} rewrite */
  #open(rewrite) {
    const holder = this.rewrites.rowAt(rewrite);
    let list = this.#instances.get(rewrite);
    if (list) return list;
    list = new PagedList(
      this.report.rewrites[rewrite].results,
      (node) => {
        const graph = this.report.nodes.graphs[node] === 0 ? "" : `in ${this.report.graphOf(node).name}`;
        return button("row", () => this.viewer.goToNode(node), twoLines(this.report.nameOf(node), graph));
      },
      10,
    );
    list.element.className = "instances";
    this.#instances.set(rewrite, list);
    holder.append(list.element);
    holder.children[0].ariaExpanded = "true";
    return list;
  }

  /** @param {number} rewrite */
  #close(rewrite) {
    this.#instances.get(rewrite)?.element.remove();
    this.#instances.delete(rewrite);
    this.rewrites.rowAt(rewrite).children[0].ariaExpanded = "false";
  }
}

class GraphsTab extends ListTab {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    super("Graphs", viewer);
    const { graphs, index } = this.report;
    const rank = (/** @type {number} */ at) => Number(at > 0 && !graphs[at].isChanged);
    this.order = [...graphs.keys()].sort((a, b) => rank(a) - rank(b));
    this.list = new PagedList(this.order, (at) => {
      const graph = graphs[at];
      const remark = graph.summary + (graph.pictures.length > 0 ? "" : ", not drawn");
      const glyphs = index.comparison ? [glyph(graph.isChanged ? [2, 3, 1][graph.sides - 1] : 0)] : [];
      return button("row", () => viewer.goToGraph(at), ...glyphs, twoLines(graph.name, remark));
    });
    const changed = index.comparison ? `, ${withCommas(graphs.filter((any) => any.isChanged).length)} changed` : "";
    const undrawn = graphs.filter((graph) => graph.pictures.length === 0).length;
    const limits = undrawn > 0 ? `. ${withCommas(undrawn)} not drawn: ${index.limits}` : "";
    this.element.append(make("p", "faint", counted(graphs.length, "graph") + changed + limits), this.list.element);
  }

  follow() {
    this.mark(this.list.rowAt(this.order.indexOf(this.viewer.place.graph)));
  }
}

class SearchTab extends ListTab {
  /** @type {PagedList<number> | undefined} */
  #matches;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    super("Search", viewer);
    this.search("");
  }

  /** @param {string} query */
  search(query) {
    let status =
      "Searches the names and ops of every graph. Every word must hold: conv1, /pattern/, op:dot, op:=add, graph:fused, status:removed, -op:copy.";
    /** @type {number[]} */
    let nodes = [];
    try {
      nodes = searchNodes(this.report, query);
      if (query.trim()) status = counted(nodes.length, "match", "matches");
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      status = error.message;
    }
    this.#matches = new PagedList(nodes, (node) => {
      const { ops, statuses } = this.report.nodes;
      const text = twoLines(this.report.nameOf(node), `${ops[node]} in ${this.report.graphOf(node).name}`);
      const glyphs = this.report.index.comparison ? [glyph(statuses[node])] : [];
      return button("row", () => this.viewer.goToNode(node), ...glyphs, text);
    });
    this.element.replaceChildren(make("p", "faint", status), this.#matches.element);
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const nodes = this.#matches?.items ?? [];
    this.viewer.goToChosen(() => {
      const at = this.#selectedIndex();
      return nodes.at(at < 0 ? Math.min(0, direction) : (at + direction) % nodes.length);
    });
  }

  follow() {
    const at = this.#selectedIndex();
    this.mark(at < 0 ? undefined : this.#matches?.rowAt(at));
  }

  #selectedIndex() {
    const { node } = this.viewer.place;
    const pair = node === undefined ? [] : this.report.withPartner(node);
    return this.#matches?.items.findIndex((any) => pair.includes(any)) ?? -1;
  }
}

export class Lists {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.searchTab = new SearchTab(viewer);
    this.tabs = [
      ...(viewer.report.index.comparison ? [new ChangesTab(viewer)] : []),
      new GraphsTab(viewer),
      this.searchTab,
    ];
    this.buttons = this.tabs.map((tab) => button("", () => this.#show(tab).follow(), tab.title));
    for (const element of this.buttons) element.role = "tab";
    byId("tabs").append(...this.buttons);
    this.shown = this.#show(this.tabs[0]);
    viewer.listen(() => this.shown.follow());

    const query = /** @type {HTMLInputElement} */ (byId("query"));
    query.addEventListener("input", () => {
      this.searchTab.search(query.value);
      this.#show(query.value ? this.searchTab : this.tabs[0]).follow();
    });
  }

  /** @param {ChangesTab | GraphsTab | SearchTab} tab */
  #show(tab) {
    for (const [i, element] of this.buttons.entries()) element.ariaSelected = String(this.tabs[i] === tab);
    byId("list").replaceChildren(tab.element);
    byId("list").scrollTop = 0;
    this.shown = tab;
    return tab;
  }
}
