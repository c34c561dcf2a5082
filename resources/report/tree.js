// A row of a list that opens to a list of its own.

import { button, make } from "./dom.js";

/** @import { PagedList } from "./dom.js" */

/** @template Item */
export class Branch {
  /** @type {PagedList<Item> | undefined} */
  #list;
  #toggle = button("toggle", () => this.#setOpen(this.#toggle.ariaExpanded !== "true"));

  /** @param {HTMLElement} row a link, which the toggle beside it does not follow @param {() => PagedList<Item>} makeList */
  constructor(row, makeList) {
    this.makeList = makeList;
    this.#toggle.ariaLabel = "Expand";
    this.#toggle.ariaExpanded = "false";
    this.element = make("div", "", make("div", "branch", this.#toggle, row));
  }

  open() {
    return this.#setOpen(true);
  }

  /** @param {boolean} isOpen */
  #setOpen(isOpen) {
    if (!this.#list) {
      this.#list = this.makeList();
      this.#list.element.className = "nested";
      this.element.append(this.#list.element);
    }
    this.#list.element.hidden = !isOpen;
    this.#toggle.ariaExpanded = String(isOpen);
    return this.#list;
  }
}
