// The pieces that a page of details is made of: tables of properties and lists.

import { LOOKS } from "./data.js";
import { faint, make, PagedList } from "./dom.js";

/** @import { Row } from "./data.js" */
/** @import { Child } from "./dom.js" */

/** Longer values stand one above the other, and a longer key on its own line. */
const LONGEST_IN_COLUMN = 14;
const FIRST_LISTED = 12;

/** @param {string[]} parts shared and differing by turns */
function markedValue(parts) {
  const isPartlyShared = parts.some((part, i) => i % 2 === 0 && part !== "");
  return parts.map((part, i) => (i % 2 === 1 && isPartlyShared ? make("mark", "", part) : part));
}

/** @param {Row} row */
function cellsOf([key, state, values]) {
  const label = make("span", key.length > LONGEST_IN_COLUMN ? "key long" : "key", key);
  if (state === "unknown") label.append(make("i", "", " (unknown)"));
  if (typeof values === "string") return [label, make("code", "wide", values)];
  const isStacked = values.some((parts) => parts.join("").length > LONGEST_IN_COLUMN);
  const cells = values.map((parts, side) => {
    if (parts.length === 0) return isStacked ? [] : [make("code", "faint", "—")];
    const look = state === "differs" ? `differs look${LOOKS.changedBefore + side}` : `look${LOOKS.quiet}`;
    const sign = isStacked ? [faint(side === 0 ? "− " : "+ ")] : [];
    return [make("code", isStacked ? `${look} wide` : look, ...sign, ...markedValue(parts))];
  });
  return [label, ...cells.flat()];
}

/** @param {Row[]} rows */
export function propertyTable(rows) {
  const hasSides = rows.some(([, , values]) => typeof values !== "string");
  const head = hasSides ? ["", "Before", "After"].map((text) => make("b", "faint", text)) : [];
  return make("div", "table", ...head, ...rows.flatMap(cellsOf));
}

/** A table behind a line that opens it. @param {Row[] | undefined} rows @param {(count: number) => string} title */
export function foldedTable(rows, title) {
  return rows?.length ? [make("details", "", make("summary", "", title(rows.length)), propertyTable(rows))] : [];
}

/**
 * Nothing if there are no items.
 * @template Item
 * @param {string} title @param {Item[] | undefined} items
 * @param {(item: Item, index: number) => [string, ...Child[]]} entry a short lead, then the rest
 */
export function titledList(title, items, entry) {
  if (!items?.length) return [];
  const makeRow = (/** @type {Item} */ item, /** @type {number} */ index) => {
    const [lead, ...rest] = entry(item, index);
    return make("div", "entry", ...(lead ? [faint(lead)] : []), make("span", "", ...rest));
  };
  return [make("h3", "", title), new PagedList(items, makeRow, FIRST_LISTED).element];
}
