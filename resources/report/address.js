// Where the reader is, and its spelling after the "#" of an address.

/**
 * @typedef {object} Place
 * @property {"summary" | "map" | "graph"} view
 * @property {number} graph outside any, the one that the report starts with
 * @property {number} [picture] an index of the graph's pictures
 * @property {number} [near] in place of a picture: the node whose neighbourhood, or whose instance, is drawn
 * @property {number} [part] of the map, the one that is entered
 * @property {number} [node] selected, and with it its partner
 * @property {number} [fold] the selected box, if it is no node
 * @property {boolean} [isInstance] the rest of the node's rewrite is selected with it
 * @property {number[]} [callers] the nodes that were entered on the way here, the outermost first
 */

/** "3.0.17&via=5,9". @param {Place} place */
export function addressOf({ view, graph, picture, near, part, node, fold, isInstance, callers }) {
  if (view !== "graph") return part ? `${view}.${part}` : view;
  const path = [graph, near === undefined ? (picture ?? 0) : `near${near}`, node].filter((any) => any !== undefined);
  const options = [fold !== undefined && `box=${fold}`, isInstance && "instance", callers?.length && `via=${callers}`];
  return [path.join("."), ...options.filter(Boolean)].join("&");
}

/** The place without its selection. @param {Place} place @returns {Place} */
export function unselected(place) {
  return { ...place, node: undefined, fold: undefined, isInstance: undefined };
}

/** Tells pictures apart. @param {Place} place */
export function pictureKeyOf(place) {
  const isInstance = place.near !== undefined && place.isInstance;
  return addressOf({ ...unselected(place), isInstance, callers: undefined });
}

/** Its words between dots, and the options that follow them. @param {string} address */
export function parseAddress(address) {
  const [path, ...rest] = address.split("&");
  return { words: path.split("."), options: new URLSearchParams(rest.join("&")) };
}

/** The index that a word spells, if a list of this length has it. @param {string | null | undefined} word @param {number} length */
export function indexIn(word, length) {
  return word && /^\d+$/.test(word) && Number(word) < length ? Number(word) : undefined;
}
