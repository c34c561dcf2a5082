// Renders a page's tables of properties.

import { COLOR_ROLES } from "./data.js";
import { make } from "./dom.js";

/** @import { Row, Table } from "./data.js" */

/** Longer values stand one above the other, and a longer key on its own line. */
const LONGEST_IN_COLUMN = 14;
/** In pixels, for each level of a JSON value. */
const INDENT = 9;

/** @param {string[]} parts plain and marked by turns */
function markedValue(parts) {
  return parts.map((part, i) => (i % 2 === 1 ? make("mark", "", part) : part));
}

/** @param {Row} row */
function cellsOf([key, values, isChange, depth = 0]) {
  const label = make("span", values.length === 0 || key.length + depth > LONGEST_IN_COLUMN ? "key long" : "key", key);
  label.style.marginLeft = `${INDENT * depth}px`;
  if (values.length === 1) return [label, make("code", "wide", ...values[0])];
  const isStacked = values.some((parts) => parts.join("").length > LONGEST_IN_COLUMN);
  const cells = values.map((parts, side) => {
    if (parts.length === 0) return isStacked ? [] : [make("code", "faint", "—")];
    // What only one side has is removed or added, not changed.
    const ofBefore = values[1 - side].length === 0 ? COLOR_ROLES.removed : COLOR_ROLES.changedBefore;
    const colorRole = isChange ? `differs role${ofBefore + side}` : `role${COLOR_ROLES.quiet}`;
    // Words, since a sign would suggest other colours than the palette gives the sides.
    const lead = isStacked ? [make("span", "faint side", side === 0 ? "before " : "after ")] : [];
    return [make("code", isStacked ? `${colorRole} wide` : colorRole, ...lead, ...markedValue(parts))];
  });
  return [label, ...cells.flat()];
}

/** @param {Table} table @returns {HTMLElement[]} */
export function renderTable([title, isCollapsed, rows]) {
  const hasSides = rows.some(([, values]) => values.length === 2);
  const head = hasSides ? ["", "Before", "After"].map((text) => make("b", "faint", text)) : [];
  const grid = make("div", "table", ...head, ...rows.flatMap(cellsOf));
  if (!title) return [grid];
  return isCollapsed ? [make("details", "", make("summary", "", title), grid)] : [make("h3", "", title), grid];
}
