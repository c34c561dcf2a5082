// Making elements. Strings become text nodes here, so what a file says is never read as markup.

/** @typedef {Node | string} Child */

const ROWS_PER_PAGE = 200;
const ROWS_AROUND = 10;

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
 * @param {Tag} tag @param {Record<string, string | number>} attributes
 */
export function makeSvg(tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/** The text as markup, for an element's content. @param {string} text */
export function escaped(text) {
  return make("span", "", text).innerHTML;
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

/** A long name, ready to wrap at its joints rather than within a word. @param {string} name */
export function wrappable(name) {
  return name.split(/(?<=[/_.])(?=[a-z])/i).flatMap((part, i) => (i > 0 ? [make("wbr", ""), part] : [part]));
}

/** @param {string} className @param {() => void} action @param {Child[]} children */
export function button(className, action, ...children) {
  const element = make("button", className, ...children);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} className @param {string} address what follows the "#" @param {Child[]} children */
export function link(className, address, ...children) {
  const element = make("a", className, ...children);
  element.href = `#${address}`;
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
 * A list that shows a run of its rows, and counts those before and after it.
 * @template Item
 */
export class PagedList {
  element = make("div", "");
  /** @type {Map<number, HTMLElement>} */
  #rows = new Map();
  #first = 0;
  #end = 0;

  /** @param {Item[]} items @param {(item: Item, index: number) => HTMLElement} makeRow */
  constructor(items, makeRow, firstPage = ROWS_PER_PAGE) {
    this.items = items;
    this.makeRow = makeRow;
    this.#show(0, firstPage);
  }

  /** Adds it to the run, or starts a new one if it is far away. @param {number} index */
  rowAt(index) {
    const isNear = index >= this.#first - ROWS_PER_PAGE && index < this.#end + ROWS_PER_PAGE;
    if (!isNear) this.#show(index - ROWS_AROUND, index + ROWS_AROUND);
    else if (index < this.#first) this.#show(index - ROWS_AROUND, this.#end);
    else if (index >= this.#end) this.#show(this.#first, index + ROWS_AROUND);
    return this.#row(index);
  }

  /** @param {number} index */
  #row(index) {
    const row = this.#rows.get(index) ?? this.makeRow(this.items[index], index);
    this.#rows.set(index, row);
    return row;
  }

  /** @param {number} from @param {number} to */
  #show(from, to) {
    const first = Math.max(0, from);
    const end = Math.min(to, this.items.length);
    const rest = this.items.length - end;
    this.#first = first;
    this.#end = end;
    this.element.replaceChildren(...Array.from({ length: end - first }, (_, i) => this.#row(first + i)));
    if (first > 0)
      this.element.prepend(
        button("more", () => this.#show(first - ROWS_PER_PAGE, end), `${withCommas(first)} earlier`),
      );
    if (rest > 0)
      this.element.append(button("more", () => this.#show(first, end + ROWS_PER_PAGE), `${withCommas(rest)} more`));
  }
}
