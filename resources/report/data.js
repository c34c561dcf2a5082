// The report's data, as render/export/report writes it. A node is a number: the before side's come first.

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{width: number, height: number}} Size
 * @typedef {Point & Size} Rect
 *
 * @typedef {object} Index
 * @property {string} [title]
 * @property {InputFile[]} files
 * @property {boolean} isExcerpt it holds one picture, and only the nodes that are drawn there
 * @property {Comparison} [comparison]
 * @property {Page} filesPage follows any graph's page
 * @property {Graph[]} graphs
 * @property {Nodes} nodes
 * @property {Origins} [origins]
 * @property {Part[]} parts of the map, the whole model first. A report with none has no summary either.
 * @property {"summary" | "map" | "graph"} opensOn
 * @property {number} firstGraph
 * @property {number} [selected]
 * @property {Arrangement} arrangement
 * @property {string[]} legendEntries SVG
 * @property {string} styles CSS
 *
 * @typedef {"auto" | "side" | "stacked" | "overlay"} Arrangement
 * @typedef {{name: string, family: string, warnings: string[]}} InputFile
 *
 * @typedef {object} Comparison
 * @property {"identical" | "equivalent" | "different" | "inconclusive"} verdict
 * @property {string} headline
 * @property {string[]} withheld what could not be compared, and how to get it
 * @property {[label: string, text: string][]} notes lines of the text report
 * @property {{title: string, results: number[]}[]} rewrites with the node that each instance ends in
 * @property {{count: number, title: string, rewrites: number[]}[]} groups none, or each rewrite is in one
 * @property {number[]} changes in reading order
 *
 * @typedef {object} Graph
 * @property {string} name
 * @property {string} [writtenName] as the files spell it
 * @property {string[]} searchedNames what `graph:` finds it by
 * @property {string} summary "12 nodes, 6 changes"
 * @property {1 | 2 | 3} sides before, after or both
 * @property {boolean} isChanged
 * @property {string[]} changedProperties
 * @property {number} [caller] the first
 * @property {Page} page
 * @property {{label: string, number: number}[]} pictures the most folded first
 * @property {boolean} isDrawnInFull one of them has no folds
 * @property {{captions: Caption[], legend: number[]}} [surround] of its neighbourhoods, if it has cards
 *
 * @typedef {object} Part
 * @property {string} title
 * @property {string} summary "212 nodes, 64 changes"
 * @property {number} [parent]
 * @property {number[]} children
 * @property {number} [node] where it starts: its first change, if it has one
 * @property {number} [picture] a map in which it stands open
 *
 * @typedef {Size & {markup: string, links: (Rect & {address: string, words: string})[]}} SummaryPage
 *
 * @typedef {object} Nodes
 * @property {number} firstAfter
 * @property {number} perBlock of details
 * @property {(string | null)[]} names null for the partner's
 * @property {string[]} ops
 * @property {string[]} details what a search finds besides the name and the op
 * @property {number[]} graphs
 * @property {number[]} statuses indices of STATUSES
 * @property {number[]} partners -1 for none
 * @property {number[]} cards -1 in a small graph that a picture draws in full
 * @property {number} cardsPerBlock
 *
 * @typedef {object} Origins each text and each stack is there once
 * @property {Tree} frames "/src/model.py:36" and its caller
 * @property {Tree} names a part of an op name, and the scope around it
 * @property {number[]} stacks by node, an index of the frames
 * @property {number[]} opNames by node, an index of the names
 *
 * @typedef {{texts: string[], own: number[], parents: number[]}} Tree entry 0 is the empty root, and parents come first
 */

/**
 * What the inspector says, as core/view/inspect/page.h defines it.
 * @typedef {[title: Span[], subtitles: Span[][], tables: Table[], lists: List[]]} Page
 * @typedef {string | number | StyledSpan} Span a number is a link to that node, by its name
 * @typedef {{text: string, style?: "faint" | "strong" | "italic" | "break", node?: number, graph?: number, isInstance?: true}} StyledSpan
 * @typedef {[title: string, isCollapsed: boolean, rows: Row[]]} Table
 * @typedef {[key: string, values: string[][], isChange?: boolean, depth?: number]} Row
 * @typedef {[title: string, items: Item[]]} List
 * @typedef {[lead: string, node: number, ...text: Span[]]} Item -1 for no node
 *
 * @typedef {object} Details
 * @property {Page} page with no title if that is the node's name. A pair's tables are on its later node's.
 * @property {number[]} [callees] graphs
 * @property {[number, number]} [patch] a rewrite and its instance
 * @property {number[]} [instance] of the node that one ends in: all its nodes
 */

/**
 * @typedef {object} Picture
 * @property {number} width
 * @property {number} height
 * @property {string[]} notes
 * @property {number[]} legend indices of the index's entries
 * @property {Box[]} boxes
 * @property {PaneData[]} panes
 * @property {string[]} marks SVG, drawn from the corner of whatever names it
 *
 * @typedef {{nodes: number[], holds?: number[], fold?: Fold, part?: number, isDead?: true}} Box `holds` are the nodes that it stands for besides
 * @typedef {{title: string, nodes: number[], page: Page}} Fold `nodes` counts those that it hides, by side
 * @typedef {[role: string, file: string, graph: string, scope: string]} Caption the boxes leave the scope out of their names
 * @typedef {{caption: Caption, shapes: Shape[], edges: Edge[], titles: FarTitle[], obstacles: number[][][]}} PaneData
 *   for each level that has stubs, the x, y, width and height of what they go round
 * @typedef {[text: string, x: number, y: number, width: number, height: number]} FarTitle its middle, and what it names
 * @typedef {"node" | "fold" | "port" | "frame" | "caption" | "portLabel" | "chip" | "inputs" | "users"} ShapeKind
 * @typedef {Rect & {radius: number, kind: ShapeKind, colorRole: number, box: number, mark: number, leadsTo?: number}} Shape
 * @typedef {{ends: number[][], level: number, isControl?: true}} Stub the x and y of its first two and last two points
 * @typedef {{from: number, to: number, colorRole: number, line?: Rect & {mark: number}, stub?: Stub}} Edge has one of the two
 */

/**
 * A box and its chips, drawn but not placed.
 * @typedef {object} Card
 * @property {number} width
 * @property {number} height
 * @property {number} margin the width of its chips
 * @property {Box[]} boxes
 * @property {Shape[][]} shapes by pane, from its corner and its first box; one list if the panes agree
 * @property {CardEdge[]} inputs
 * @property {CardEdge[]} users
 * @property {string[]} marks those of its block
 *
 * @typedef {{node: number, roles: number[], isControl?: boolean, badge?: number}} CardEdge `node` is at its far end,
 *   `roles` are colour roles by pane or -1, and `badge` is a mark
 */

export const STATUSES = ["same", "changed", "removed", "added"];
/** As ColorRole in render/scene/theme.h. From `holdsChanges` on, they are changes. */
export const COLOR_ROLES = {
  same: 0,
  quiet: 1,
  holdsChanges: 2,
  removed: 3,
  added: 4,
  changedBefore: 5,
  changedAfter: 6,
};
const MOST_BLOCKS_KEPT = 12;

/** @type {Map<string, Promise<unknown>>} the most recently used last */
const keptBlocks = new Map();

/** @param {string} id @returns {Promise<unknown>} */
async function parseBlock(id) {
  const script = document.getElementById(id);
  if (!(script instanceof HTMLScriptElement)) throw new Error(`the part "${id}" is missing`);
  if (script.type === "application/json") return JSON.parse(script.text);
  const binary = atob(script.text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate"))).json();
}

/** @param {string} id */
function readBlock(id) {
  const block = keptBlocks.get(id) ?? parseBlock(id);
  keptBlocks.delete(id);
  keptBlocks.set(id, block);
  if (keptBlocks.size > MOST_BLOCKS_KEPT) keptBlocks.delete([...keptBlocks.keys()][0]);
  return block;
}

export class Report {
  static async open() {
    return new Report(/** @type {Index} */ (await parseBlock("index")));
  }

  /** @param {Index} index */
  constructor(index) {
    this.index = index;
    this.graphs = index.graphs;
    this.nodes = index.nodes;
    this.changes = index.comparison?.changes ?? [];
    this.rewrites = index.comparison?.rewrites ?? [];
    this.groups = index.comparison?.groups ?? [];
    this.parts = index.parts;
    this.hasOverview = index.parts.length > 0;
  }

  /** @param {number} number */
  picture(number) {
    return /** @type {Promise<Picture>} */ (readBlock(`picture-${number}`));
  }

  /** @param {number} node */
  async details(node) {
    const block = /** @type {Details[]} */ (await readBlock(`details-${Math.floor(node / this.nodes.perBlock)}`));
    return block[node % this.nodes.perBlock];
  }

  /** @param {number} number */
  map(number) {
    return /** @type {Promise<Picture>} */ (readBlock(`map-${number}`));
  }

  summaryPages() {
    return /** @type {Promise<SummaryPage[]>} */ (parseBlock("summary-pages"));
  }

  /** @param {number} node */
  hasCard(node) {
    return this.nodes.cards[node] >= 0;
  }

  /** @param {number} number @returns {Promise<Card>} */
  async card(number) {
    const { cardsPerBlock } = this.nodes;
    const block = await readBlock(`cards-${Math.floor(number / cardsPerBlock)}`);
    const { cards, marks } = /** @type {{cards: Omit<Card, "marks">[], marks: string[]}} */ (block);
    return { ...cards[number % cardsPerBlock], marks };
  }

  /** The nodes of the rewrite's instance that it is in, if any. @param {number} node */
  async instanceAround(node) {
    const { patch } = await this.details(node);
    return (patch && (await this.details(this.rewrites[patch[0]].results[patch[1]])).instance) ?? [];
  }

  /** As they are listed. With none to start from, the first or last. @param {number | undefined} rewrite @param {1 | -1} direction */
  rewriteBeside(rewrite, direction) {
    const order = this.groups.length > 0 ? this.groups.flatMap((group) => group.rewrites) : [...this.rewrites.keys()];
    return order.at(
      rewrite === undefined ? Math.min(0, direction) : (order.indexOf(rewrite) + direction) % order.length,
    );
  }

  /** The parts from the whole model down to this one. @param {number} part @returns {number[]} */
  pathTo(part) {
    const { parent } = this.parts[part];
    return parent === undefined ? [part] : [...this.pathTo(parent), part];
  }

  /** @param {number} node */
  nameOf(node) {
    return this.nodes.names[node] ?? this.nodes.names[this.nodes.partners[node]] ?? "";
  }

  /** @param {number} node */
  graphOf(node) {
    return this.graphs[this.nodes.graphs[node]];
  }

  /** @param {number} node */
  statusOf(node) {
    return STATUSES[this.nodes.statuses[node]];
  }

  /** The node, then its partner if it has one. @param {number} node */
  withPartner(node) {
    return this.nodes.partners[node] < 0 ? [node] : [node, this.nodes.partners[node]];
  }

  /** The node that speaks for a pair. @param {number} node */
  latestOf(node) {
    return Math.max(node, this.nodes.partners[node]);
  }
}
