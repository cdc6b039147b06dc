// The collapsible tree. Only rows in open subtrees exist, so size does not matter.

import { data, hasActions } from "./data.js";
import { byId, element, swatch, terms } from "./dom.js";
import { countText, summaryOf } from "./display.js";
import { actionOf, childrenOf, isLeaf, leavesOf, pathTo, remarkOf } from "./tree.js";

// A tree of up to so many leaves starts open, and a larger one down to that depth.
const openLeaves = 64;
const openDepth = 3;

const startsClosed = new Set(data.closed);

export class Outline {
  #list = byId("outline");
  /** @type {Map<number, boolean>} what the reader opened or closed */
  #toggled = new Map();
  /** @type {Set<number>} what is open to show a node picked elsewhere */
  #revealed = new Set();
  /** @type {number[]} */
  #rows = [];
  #selected = -1;
  #output = 0;
  #stale = true;

  /** @param {(node: number, gesture?: string) => void} select */
  constructor(select) {
    this.#list.onclick = ({ target }) => {
      const row = target instanceof Element && target.closest("[role=treeitem]");
      if (!row) return;
      const node = Number(row.id.slice("node-".length));
      if (target.className === "twisty" || node === this.#selected) this.#toggle(node);
      select(node);
    };
    this.#list.onkeydown = (event) => {
      if (event.altKey || event.ctrlKey || event.metaKey) return; // Alt+Left is the browser's Back
      const node = this.#afterKey(event.key);
      if (node === undefined) return;
      event.preventDefault();
      select(node, "tree keys");
    };
  }

  /** @param {number} node */
  #toggle(node) {
    this.#toggled.set(node, !this.#isOpen(node));
    this.#stale = true;
  }

  /** @param {number} node */
  #isOpen(node, depth = pathTo(node).length) {
    if (isLeaf(node)) return false;
    const startsOpen = !startsClosed.has(node) && (depth < openDepth || leavesOf(0) <= openLeaves);
    return this.#toggled.get(node) ?? (this.#revealed.has(node) || startsOpen);
  }

  /**
   * Opens or closes as a key says, and returns the node to go to.
   * @param {string} key
   */
  #afterKey(key) {
    const node = this.#selected;
    const [row, open] = [this.#rows.indexOf(node), this.#isOpen(node)];
    if (key === "Enter" || key === " " || key === (open ? "ArrowLeft" : "ArrowRight")) {
      this.#toggle(node);
      return node;
    }
    if (key === "ArrowLeft") return pathTo(node).at(-1)?.node ?? 0;
    const next = { ArrowUp: row - 1, ArrowDown: row + 1, ArrowRight: row + 1, Home: 0, End: this.#rows.length - 1 }[key];
    return next === undefined ? undefined : (this.#rows[next] ?? node);
  }

  /**
   * @param {number} selected
   * @param {number} output - whose formulas the leaves show
   */
  show(selected, output) {
    const hidden = !this.#rows.includes(selected);
    const changed = hidden || this.#stale || output !== this.#output;
    if (!changed && selected === this.#selected) return;
    if (hidden) {
      this.#revealed = new Set(pathTo(selected).map((step) => step.node));
      for (const node of this.#revealed) this.#toggled.delete(node);
    }
    if (!changed) byId(`node-${this.#selected}`).ariaSelected = "false";
    [this.#selected, this.#output] = [selected, output];
    if (changed) this.#makeRows();
    const [list, row] = [this.#list, byId(`node-${selected}`)];
    row.ariaSelected = "true";
    list.setAttribute("aria-activedescendant", row.id);
    // Not scrollIntoView, which would move the whole page away from the map.
    if (row.offsetTop < list.scrollTop || row.offsetTop + row.offsetHeight > list.scrollTop + list.clientHeight) {
      list.scrollTop = row.offsetTop - list.clientHeight / 2;
    }
  }

  #makeRows() {
    [this.#stale, this.#rows] = [false, []];
    let deepest = 1;
    const rows = document.createDocumentFragment();
    const pending = [{ node: 0, depth: 0, branch: "" }];
    for (let next; (next = pending.pop()); ) {
      const { node, depth, branch } = next;
      this.#rows.push(node);
      deepest = Math.max(deepest, depth);
      rows.append(this.#row(node, depth, branch));
      if (!this.#isOpen(node, depth)) continue;
      const [then, otherwise] = childrenOf(node);
      pending.push({ node: otherwise, depth: depth + 1, branch: "else" }, { node: then, depth: depth + 1, branch: "then" });
    }
    this.#list.style.setProperty("--deepest", `${deepest}`);
    this.#list.replaceChildren(rows);
  }

  /**
   * @param {number} node
   * @param {number} depth
   * @param {string} branch
   */
  #row(node, depth, branch) {
    const open = this.#isOpen(node, depth);
    const row = element(
      "div",
      { id: `node-${node}`, role: "treeitem", ariaLevel: `${depth + 1}`, ariaSelected: "false" },
      element("span", { className: "twisty", ariaHidden: "true" }),
      element("span", { className: "keyword" }, isLeaf(node) ? `${branch} ` : `${branch} if `),
    );
    row.style.setProperty("--depth", `${depth}`);
    if (isLeaf(node) && hasActions) row.append(swatch(data.actionColors[actionOf(node)]));
    row.append(terms(summaryOf(node, this.#output), isLeaf(node) ? "leaf" : ""));
    if (!isLeaf(node)) row.ariaExpanded = `${open}`;
    const remarks = open ? [] : [isLeaf(node) ? "" : countText(leavesOf(node), "leaf", "leaves"), remarkOf(node)].filter(Boolean);
    if (remarks.length > 0) row.append(" ", element("span", { className: "keyword remark" }, `(${remarks.join("; ")})`));
    return row;
  }
}
