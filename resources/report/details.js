// The panel that tells of the selected node or fold, and else of the graph on show.

import { byId, counted, faint, link, make, withCommas, wrappable } from "./dom.js";
import { foldedTable, propertyTable, titledList } from "./tables.js";

/** @import { Box, Details, FarEnd, Fold, Graph, Report, Row, Tally } from "./data.js" */
/** @import { Child } from "./dom.js" */
/** @import { Viewer } from "./viewer.js" */

export class DetailsPanel {
  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.report = viewer.report;
    viewer.listen(async () => {
      byId("details").replaceChildren(...(await this.#page()));
      byId("details").scrollTop = 0;
    });
  }

  #page() {
    const { node, fold } = this.viewer.place;
    if (node !== undefined) return this.#nodePage(node);
    const box = fold === undefined ? undefined : this.viewer.picture?.boxes[fold];
    return box?.fold ? this.#foldPage(box, box.fold) : this.#graphPage();
  }

  /** @param {number} node */
  #nodeLink(node) {
    return link(this.report.nameOf(node), () => this.viewer.goToNode(node));
  }

  /** @param {number} graph */
  #graphLink(graph) {
    return link(this.report.graphs[graph].name, () => this.viewer.goToGraph(graph));
  }

  /** @param {string} title @param {number[] | undefined} nodes */
  #nodeList(title, nodes) {
    return titledList(title, nodes, (node) => ["", this.#nodeLink(node), " ", faint(this.report.nodes.ops[node])]);
  }

  /** @param {number} node */
  async #nodePage(node) {
    const details = await this.report.details(node);
    const { properties } = await this.report.details(this.report.latestOf(node));
    const pair = this.report.withPartner(node).sort((a, b) => a - b);
    const isRenamed = new Set(pair.map((any) => this.report.nameOf(any))).size > 1;
    const title = isRenamed
      ? [this.#nodeLink(pair[0]), " → ", this.#nodeLink(pair[1])]
      : wrappable(this.report.nameOf(node));
    const side = pair.length === 1 ? "" : this.report.isAfter(node) ? ", after" : ", before";
    const unshown = this.report.index.comparison ? "ignored attribute" : "metadata attribute";
    return [
      make("h2", "", ...title),
      this.#standing(node, details, properties?.reason),
      propertyTable(properties?.shown ?? []),
      ...foldedTable(properties?.defaults, (count) => `${counted(count, "attribute")} at the default`),
      ...foldedTable(properties?.ignored, (count) => counted(count, unshown)),
      ...titledList(`Calls${side}`, details.callees, ([role, graph]) => [role, this.#graphLink(graph)]),
      ...this.#edges(details, side, this.report.isAfter(node)),
      ...this.#makings(node, details),
      ...this.#origin(node, details),
    ];
  }

  /** @param {number} node @param {Details} details @param {string | undefined} reason */
  #standing(node, { counterpart, changedVariable, changesInside }, reason) {
    /** @type {Child[][]} */
    const parts = [];
    if (this.report.index.comparison) parts.push([this.report.statusOf(node).replace(/^./, (c) => c.toUpperCase())]);
    if (reason) parts.push([reason]);
    if (counterpart !== undefined)
      parts.push([this.report.isAfter(node) ? "a copy of " : "merged into ", this.#nodeLink(counterpart)]);
    if (changedVariable !== undefined) parts.push(["its variable ", this.#nodeLink(changedVariable), " changed"]);
    if (changesInside) parts.push([`${counted(changesInside, "change")} inside`]);
    parts.push(["in ", this.#graphLink(this.report.nodes.graphs[node])]);
    return make("p", "faint", ...parts.flatMap((part, i) => (i > 0 ? [" · ", ...part] : part)));
  }

  /** @param {Details} details @param {string} side empty for a node with no partner @param {boolean} isAfter */
  #edges({ inputs = [], users = [] }, side, isAfter) {
    const list = (/** @type {string} */ title, /** @type {FarEnd[]} */ ends) =>
      titledList(title + side, ends, ({ node, port, isChanged }, slot) => [
        title === "Inputs" ? String(slot) : "",
        node < 0 ? faint("left out") : this.#nodeLink(node),
        faint(`${node < 0 ? "" : ` ${this.report.nodes.ops[node]}`}${port ? `, port ${port}` : ""}`),
        make("i", "faint", !isChanged || !side ? "" : isAfter ? " new edge" : " edge removed"),
      ]);
    const isControl = (/** @type {FarEnd} */ end) => end.isControl;
    const isData = (/** @type {FarEnd} */ end) => !end.isControl;
    return [
      ...list("Inputs", inputs.filter(isData)),
      ...list("Users", users.filter(isData)),
      ...list("Control inputs", inputs.filter(isControl)),
      ...list("Control users", users.filter(isControl)),
    ];
  }

  /** @param {number} node @param {Details} details */
  #makings(node, { patch, makings }) {
    if (!patch) return [];
    const { title, results } = this.report.rewrites[patch[0]];
    const rewrite = link(title, () => this.viewer.goToNode(results[patch[1]]));
    return [
      ...titledList("Part of", [rewrite], (any) => ["", any]),
      ...this.#nodeList(this.report.statusOf(node) === "removed" ? "Became" : "Made from", makings),
    ];
  }

  /** @param {number} node @param {Details} details */
  #origin(node, { location, scope, line }) {
    const side = this.report.index.files.length === 1 ? "" : this.report.isAfter(node) ? "after " : "before ";
    const facts = [
      ["source", location],
      ["scope", scope],
      ["line", line && `${withCommas(line)} of the ${side}file`],
    ].filter(([, value]) => value);
    return titledList("Origin", facts, ([key, value]) => [String(key), ...wrappable(String(value))]);
  }

  /** @param {Box} box @param {Fold} fold */
  #foldPage(box, fold) {
    const { report } = this;
    /** @type {(key: string, counts: number[]) => Row} */
    const row = (key, [before, after]) => {
      const isOneSided = !report.index.comparison || before === after;
      return [
        key,
        "same",
        isOneSided ? withCommas(Math.max(before, after)) : [[withCommas(before)], [withCommas(after)]],
      ];
    };
    const tallies = (/** @type {string} */ title, /** @type {Tally[]} */ items) =>
      titledList(title, items, ([count, text]) => [`${withCommas(count)} ×`, text]);
    const held = new Set(box.holds);
    const members = [...held].filter((node) => report.latestOf(node) === node || !held.has(report.latestOf(node)));
    const having = (/** @type {boolean} */ changed) =>
      members.filter((node) => (report.statusOf(node) !== "same") === changed);
    const opens = this.viewer.graph.pictures.some(({ label }) => label === "All");
    const hint = opens ? "Folded. Double-click it, or press Return, to see it among all the nodes." : "Folded.";
    return [
      make("h2", "", fold.title),
      make("p", "faint", report.index.isExcerpt ? "These nodes are not in this report." : hint),
      propertyTable([row("nodes", fold.nodes), ...(report.index.comparison ? [row("changes", fold.changes)] : [])]),
      ...tallies("Commonest rewrites", fold.rewrites),
      ...tallies("Commonest ops", fold.ops),
      ...this.#nodeList("Changes in it", having(true)),
      ...this.#nodeList(having(true).length > 0 ? "Other nodes in it" : "Nodes in it", having(false)),
    ];
  }

  /** What the verdict rests on besides the graphs, and what it does not cover. */
  #values() {
    const { tensors, externals } = this.report.index.comparison ?? {};
    return [
      ...titledList("Values that differ", tensors, ({ name, type, elements, isBroken, node }) => [
        "",
        node === undefined ? name : link(name, () => this.viewer.goToNode(node)),
        faint(` ${type}`),
        make("div", "", isBroken ? make("b", "", elements) : elements),
      ]),
      ...(externals ? [make("h3", "", "Outside the graphs, so not compared"), make("div", "", externals)] : []),
    ];
  }

  #graphPage() {
    const { graph } = this.viewer;
    const { files } = this.report.index;
    const changed = graph.changedProperties;
    const hint =
      this.report.changes.length > 0
        ? "Press N for the next change, or click a node for its details."
        : "Click a node for its details.";
    return [
      make("h2", "", graph.name),
      ...(graph.writtenName ? [make("p", "faint", ...wrappable(graph.writtenName))] : []),
      make("p", "faint", describeGraph(this.report, graph)),
      ...(changed.length > 0 ? [make("h3", "", "Changed in the graph itself"), propertyTable(changed)] : []),
      ...foldedTable(graph.properties, (count) => `${counted(count, "property", "properties")} of this graph`),
      ...this.#nodeList("Called by", graph.callers),
      ...this.#values(),
      ...files.flatMap((file, side) => [
        make("h3", "", files.length === 1 ? "File" : ["Before", "After"][side]),
        make("div", "", ...wrappable(file.name)),
        make("div", "faint", `${file.format}, ${counted(file.nodes, "node")} in ${counted(file.graphs, "graph")}`),
      ]),
      make("h3", ""),
      make("p", "faint", hint),
    ];
  }
}

/** "12 nodes, 6 changes" @param {Report} report @param {Graph} graph */
export function describeGraph(report, graph) {
  const parts = [counted(graph.nodes, "node")];
  if (graph.sides !== 3 && report.index.files.length > 1)
    parts.unshift((report.index.comparison ? ["removed", "added"] : ["before", "after"])[graph.sides - 1]);
  const isWhole = graph.sides !== 3 && graph.changes === graph.nodes;
  if (graph.changes > 0 && !isWhole) parts.push(counted(graph.changes, "change"));
  const properties = graph.changedProperties.length;
  if (properties > 0) parts.push(`${counted(properties, "property", "properties")} changed`);
  if (graph.isChanged && graph.changes + properties === 0) parts.push("nodes moved out");
  return parts.join(", ");
}
