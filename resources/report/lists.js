// The lists beside the panes: the rewrites, the parts of the map, the graphs, and what a search finds.

import { COLOR_ROLES } from "./data.js";
import { button, byId, counted, link, make, PagedList, withCommas, wrappable } from "./dom.js";
import { searchNodes } from "./search.js";
import { Branch } from "./tree.js";

/** @import { Viewer } from "./viewer.js" */

/** Few, so that an open row does not push its siblings out of sight. */
const FIRST_NESTED = { rewrites: 8, instances: 3 };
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

/** @param {number} count @param {string} sign */
function countOf(count, sign = "") {
  return make("b", "", withCommas(count) + sign);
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
  /** @type {Branch<number>[]} by group, once its row is made */
  #groups = [];
  /** @type {Branch<number>[]} by rewrite */
  #rewrites = [];

  /** @param {Viewer} viewer */
  constructor(viewer) {
    super("Changes", viewer);
    const { rewrites, groups, graphs, index } = this.report;
    this.list =
      groups.length > 0
        ? new PagedList([...groups.keys()], (group) => this.#groupRow(group))
        : this.#listOf([...rewrites.keys()]);
    const properties = graphs.flatMap((graph, at) => graph.changedProperties.map((key) => ({ key, at })));
    const propertyRows = new PagedList(properties, ({ key, at }) =>
      link("row", `${at}.0`, glyph(1), twoLines(key, `a property of ${graphs[at].name}`)),
    );
    this.element.append(this.list.element, propertyRows.element);
    const { verdict, headline } = index.comparison ?? {};
    const style = verdict === "inconclusive" ? `inconclusive role${COLOR_ROLES.holdsChanges}` : "faint";
    if (verdict !== "different") this.element.append(make("p", style, `${headline}.`));
    if (verdict === "different" && index.isExcerpt)
      this.element.append(make("p", "faint", "Only the rewrites that are drawn whole are listed."));
  }

  async follow() {
    const patch = (await this.viewer.details())?.patch;
    if (!patch) return this.mark(undefined);
    const [rewrite, instance] = patch;
    const group = this.report.groups.findIndex((any) => any.rewrites.includes(rewrite));
    if (group >= 0) this.list.rowAt(group);
    const list = group < 0 ? this.list : this.#groups[group].open();
    list.rowAt(list.items.indexOf(rewrite));
    this.mark(this.#rewrites[rewrite].open().rowAt(instance));
  }

  /** @param {number} group */
  #groupRow(group) {
    const { count, title, rewrites } = this.report.groups[group];
    const row = link("row", `group.${group}`, countOf(count), twoLines(title, counted(rewrites.length, "rewrite")));
    this.#groups[group] = new Branch(row, () => this.#listOf(rewrites, FIRST_NESTED.rewrites));
    return this.#groups[group].element;
  }

  /** @param {number[]} rewrites @param {number} [firstPage] */
  #listOf(rewrites, firstPage) {
    return new PagedList(rewrites, (rewrite) => this.#rewriteRow(rewrite), firstPage);
  }

  /** @param {number} rewrite */
  #rewriteRow(rewrite) {
    const { report } = this;
    const { title, results } = report.rewrites[rewrite];
    const instanceRow = (/** @type {number} */ node, /** @type {number} */ instance) => {
      const graph = report.nodes.graphs[node] === 0 ? "" : `in ${report.graphOf(node).name}`;
      return link("row", `rewrite.${rewrite}.${instance}`, twoLines(report.nameOf(node), graph));
    };
    const row = link("row", `rewrite.${rewrite}`, countOf(results.length, " ×"), make("span", "", title));
    this.#rewrites[rewrite] = new Branch(row, () => new PagedList(results, instanceRow, FIRST_NESTED.instances));
    return this.#rewrites[rewrite].element;
  }
}

class ScopesTab extends ListTab {
  /** @type {Branch<number>[]} by part */
  #branches = [];

  /** @param {Viewer} viewer */
  constructor(viewer) {
    super("Scopes", viewer);
    this.list = this.#listInside(0);
    this.element.append(this.list.element);
  }

  follow() {
    let { list } = this;
    let row;
    for (const part of this.report.pathTo(this.viewer.place.part ?? 0).slice(1)) {
      row = list.rowAt(list.items.indexOf(part)).querySelector("a") ?? undefined;
      list = this.#branches[part]?.open() ?? list;
    }
    this.mark(row);
  }

  /** @param {number} outer @returns {PagedList<number>} */
  #listInside(outer) {
    const { parts } = this.report;
    return new PagedList(parts[outer].children, (part) => {
      const { title, summary, children } = parts[part];
      const row = link("row", `map.${part}`, twoLines(title, summary));
      if (children.length === 0) return make("div", "leaf", row);
      this.#branches[part] = new Branch(row, () => this.#listInside(part));
      return this.#branches[part].element;
    });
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
      const glyphs = index.comparison ? [glyph(graph.isChanged ? [2, 3, 1][graph.sides - 1] : 0)] : [];
      return link("row", `${at}.0`, ...glyphs, twoLines(graph.name, graph.summary));
    });
    const changed = index.comparison ? `, ${withCommas(graphs.filter((any) => any.isChanged).length)} changed` : "";
    this.element.append(make("p", "faint", counted(graphs.length, "graph") + changed), this.list.element);
  }

  follow() {
    const { view, graph } = this.viewer.place;
    this.mark(view === "graph" ? this.list.rowAt(this.order.indexOf(graph)) : undefined);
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
      return link("row", `node.${node}`, ...glyphs, text);
    });
    this.element.replaceChildren(make("p", "faint", status), this.#matches.element);
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const nodes = this.#matches?.items ?? [];
    this.viewer.goTo(() => {
      const at = this.#selectedIndex();
      const node = nodes.at(at < 0 ? Math.min(0, direction) : (at + direction) % nodes.length);
      return node === undefined ? undefined : `node.${node}`;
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
      ...(viewer.report.parts[0]?.children.length > 0 ? [new ScopesTab(viewer)] : []),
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

  /** @param {ChangesTab | ScopesTab | GraphsTab | SearchTab} tab */
  #show(tab) {
    for (const [i, element] of this.buttons.entries()) element.ariaSelected = String(this.tabs[i] === tab);
    byId("list").replaceChildren(tab.element);
    byId("list").scrollTop = 0;
    this.shown = tab;
    return tab;
  }
}
