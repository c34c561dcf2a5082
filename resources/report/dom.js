// Making elements. Strings become text nodes here, so what a file says is never read as markup.

/** @typedef {Node | string} Child */

const ROWS_PER_PAGE = 200;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {Child[]} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 */
export function makeSvg(tag) {
  return document.createElementNS("http://www.w3.org/2000/svg", tag);
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no "${id}"`);
  return element;
}

/** @param {Child[]} children */
export function faint(...children) {
  return make("span", "faint", ...children);
}

/** @param {string} className @param {() => void} action @param {Child[]} children */
export function button(className, action, ...children) {
  const element = make("button", className, ...children);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} text @param {() => void} action */
export function link(text, action) {
  const element = make("a", "", text);
  element.href = "#";
  element.addEventListener("click", (event) => {
    event.preventDefault();
    action();
  });
  return element;
}

/** @param {number} number */
export function withCommas(number) {
  return number.toLocaleString("en-US");
}

/** @param {number} count @param {string} singular */
export function counted(count, singular, plural = `${singular}s`) {
  return `${withCommas(count)} ${count === 1 ? singular : plural}`;
}

/**
 * A list that makes its rows a page at a time, and counts those that are still to come.
 * @template Item
 */
export class PagedList {
  /** @param {Item[]} items @param {(item: Item, index: number) => HTMLElement} makeRow */
  constructor(items, makeRow, firstPage = ROWS_PER_PAGE) {
    this.items = items;
    this.makeRow = makeRow;
    /** @type {HTMLElement[]} */
    this.rows = [];
    this.more = button("more", () => this.showUpTo(this.rows.length + ROWS_PER_PAGE));
    this.element = make("div", "", this.more);
    this.showUpTo(firstPage);
  }

  /** @param {number} count */
  showUpTo(count) {
    for (let i = this.rows.length; i < Math.min(count, this.items.length); i++) {
      this.rows.push(this.makeRow(this.items[i], i));
      this.more.before(this.rows[i]);
    }
    this.more.hidden = this.rows.length === this.items.length;
    this.more.textContent = `${withCommas(this.items.length - this.rows.length)} more`;
  }

  /** @param {number} index */
  rowAt(index) {
    this.showUpTo(index + 1);
    return this.rows[index];
  }
}
