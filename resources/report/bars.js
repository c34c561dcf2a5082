// The words around the panes: the header, the bar above them, the notice below them and the legend.

import { COLOR_ROLES } from "./data.js";
import { byId, counted, faint, link, make, makeSvg, withCommas } from "./dom.js";
import { showsAll } from "./places.js";

/** @import { Index } from "./data.js" */
/** @import { Viewer } from "./viewer.js" */

const LEGEND_HEIGHT = 22;

/** @param {Index} index */
export function showHeader({ title, files, comparison, isExcerpt }) {
  const names = files.map((file) => file.name).join(" → ");
  const families = `Not compared: ${files.map((file) => file.family).join(" against ")}`;
  document.title = `${title ?? names} – opdiff`;
  byId("verdict").textContent = comparison?.headline ?? (files.length > 1 ? families : "One graph");
  byId("files").textContent = title === undefined ? names : `${title} · ${names}`;
  byId("files").title = names;
  for (const [label, text] of comparison?.notes ?? [])
    byId("findings").append(make("span", "", make("b", "", label), ` ${text}`));
  if (isExcerpt) {
    const counts = comparison ? " The verdict and the counts are those of the whole files." : "";
    byId("findings").append(
      make("span", "", make("b", "", "excerpt:"), ` it holds only the nodes drawn here.${counts}`),
    );
  }
  if (comparison?.verdict === "inconclusive") byId("header").className = `inconclusive role${COLOR_ROLES.holdsChanges}`;
  byId("withheld").className = `role${COLOR_ROLES.holdsChanges}`;
  for (const withheld of comparison?.withheld ?? [])
    byId("withheld").append(make("div", "", make("b", "", "Withheld: "), withheld));
  byId("warnings").className = `role${COLOR_ROLES.holdsChanges}`;
  for (const warning of files.flatMap((file) => file.warnings))
    byId("warnings").append(make("div", "", make("b", "", "Warning: "), warning));
}

/** @param {{label: string, address: string, isShown: boolean}[]} choices */
function choiceLinks(choices) {
  if (choices.length < 2) return [];
  return choices.map(({ label, address, isShown }) => {
    const choice = link("button", address, label);
    if (isShown) choice.ariaCurrent = "true";
    return choice;
  });
}

/** @param {Viewer} viewer */
function showViews({ report, place }) {
  const views = [
    { label: "Summary", address: "summary", isShown: place.view === "summary" },
    { label: "Map", address: "map", isShown: place.view === "map" },
    { label: report.index.comparison ? "Changes" : "Graph", address: "changes", isShown: place.view === "graph" },
  ];
  byId("views").replaceChildren(...choiceLinks(report.hasOverview ? views : []));
}

/** @param {Viewer} viewer */
async function showPosition(viewer) {
  const { changes, rewrites } = viewer.report;
  const patch = viewer.place.isInstance ? (await viewer.details())?.patch : undefined;
  const [at, total] = patch ? [patch[1], rewrites[patch[0]].results.length] : [viewer.changeIndex(), changes.length];
  const position = `${patch ? "instance " : ""}${withCommas(at + 1)} of ${withCommas(total)}`;
  byId("stepper").hidden = changes.length === 0;
  byId("position").textContent = at < 0 ? counted(total, "change") : position;
}

/** @param {Viewer} viewer */
function showPath(viewer) {
  const { graph, place, report } = viewer;
  const above = viewer.addressAbove();
  byId("up").hidden = above === undefined;
  byId("up").setAttribute("href", `#${above ?? ""}`);
  byId("pictures").replaceChildren(...choiceLinks(viewer.choices()));
  byId("graph").title = place.view === "graph" ? (graph.writtenName ?? "") : "";
  if (place.view !== "map") return byId("graph").replaceChildren(graph.name, faint(` · ${graph.summary}`));
  const path = report.pathTo(place.part ?? 0);
  const outer = path.slice(0, -1).flatMap((part) => [link("", `map.${part}`, report.parts[part].title), faint(" › ")]);
  const { title, node } = report.parts[place.part ?? 0];
  byId("graph").replaceChildren(...outer, title);
  if (node !== undefined) byId("pictures").append(link("button", `node.${node}`, "Nodes"));
}

/** What the picture on show leaves out. @param {Viewer} viewer */
function omissionOf({ picture, graph, place, nodes, boxes, report }) {
  if (!picture) return "";
  if (place.view === "map") return "Choose a part to enter it.";
  if (place.node !== undefined && !showsAll(picture, [place.node]))
    return `${report.nameOf(place.node)} ${boxes.length === 0 ? "is not in this picture" : "is inside the ringed fold"}.`;
  if (place.isInstance && !showsAll(picture, nodes))
    return "More of this instance lies outside the picture, as the details list.";
  if (place.near !== undefined && place.isInstance)
    return "One instance, set apart. Choose a box to see its neighbours.";
  if (place.near !== undefined) return `The neighbours of ${report.nameOf(place.near)}. Choose one to walk on.`;
  const folds = picture.boxes.flatMap((box) => box.fold ?? []).filter((fold) => fold.nodes.some(Boolean));
  if (folds.length === 0) return "";
  const count = Math.max(...[0, 1].map((side) => folds.reduce((sum, fold) => sum + fold.nodes[side], 0)));
  let advice = graph.isDrawnInFull ? "All draws every node of this graph." : "Search finds them, and draws each one.";
  if (report.index.isExcerpt) advice = "This report tells nothing more of them.";
  return `${counted(count, "node")} ${count === 1 ? "is" : "are"} in ${counted(folds.length, "fold")}. ${advice}`;
}

/** @param {Viewer} viewer */
function showLegend({ picture, report }) {
  const entries = (picture?.legend ?? []).map((entry) => {
    const svg = makeSvg("svg");
    // SVG that opdiff wrote, with nothing from the files in it.
    svg.innerHTML = report.index.legendEntries[entry];
    svg.setAttribute("height", String(LEGEND_HEIGHT));
    return svg;
  });
  byId("legend").replaceChildren(...entries);
  const rights = entries.map((svg) => svg.getBBox()).map(({ x, width }) => x + width);
  for (const [i, svg] of entries.entries()) svg.setAttribute("width", String(Math.ceil(rights[i]) + 1));
}

/** @param {Viewer} viewer */
export function followWithBars(viewer) {
  viewer.listen(async () => {
    const notes = viewer.picture?.notes.map((note) => `Layout: ${note}.`) ?? [];
    showViews(viewer);
    showPath(viewer);
    byId("notice").textContent = [...notes, omissionOf(viewer)].join(" ");
    showLegend(viewer);
    await showPosition(viewer);
  });
}
