// One scrolling flame graph: a canvas the size of its window, and the pointer and selection on it.
import { element } from "./dom.js";
import { Layout } from "./layout.js";
import { Painter } from "./painter.js";

/** @typedef {import("./tree.js").Branch} Branch */

/**
 * @typedef {object} GraphListener
 * @property {(graph: Graph, branch: Branch) => void} onChoose
 * @property {(graph: Graph) => void} onPoint
 */

const MARGIN = 12;
const EDGE = 6;
const NARROWEST = 0.75;

export class Graph {
  /**
   * @param {import("./profile.js").Profile} profile
   * @param {import("./painter.js").Picture} picture
   * @param {boolean} hangs Whether the root is at the top.
   * @param {GraphListener} listener
   */
  constructor(profile, picture, hangs, listener) {
    this.settings = profile.settings;
    this.picture = picture;
    this.hangs = hangs;
    this.listener = listener;
    /** @type {Branch | null} */
    this.pointed = null;
    /** @type {Branch | null} */
    this.selected = null;
    this.layout = new Layout(picture.tree, picture.zoom, 0, 1);
    this.width = this.height = 0;

    this.canvas = element("canvas", { role: "img", "aria-label": "Flame graph" });
    this.painter = new Painter(this.canvas, profile);
    this.spacer = element("div");
    this.element = element("div", { class: "graph", tabindex: "-1" }, this.canvas, this.spacer);
    this.listen();
  }

  listen() {
    const { canvas } = this;
    this.element.addEventListener("scroll", () => this.paint());
    canvas.addEventListener("pointermove", (event) => this.point(this.branchUnder(event)));
    canvas.addEventListener("pointerleave", () => this.point(null));
    canvas.addEventListener("click", (event) => {
      const branch = this.branchUnder(event);
      if (branch) this.listener.onChoose(this, branch);
    });
    new ResizeObserver(() => {
      const { clientWidth, clientHeight } = this.element;
      if (clientWidth === this.width && clientHeight === this.height) return;
      this.arrange();
      this.paint();
    }).observe(this.element);
  }

  /** How far the root has been scrolled out of view, in pixels. */
  get scroll() {
    return Math.abs(this.element.scrollTop);
  }

  set scroll(distance) {
    this.element.scrollTop = Math.max(distance, 0) * (this.hangs ? 1 : -1);
  }

  /** @param {number} depth */
  topOf(depth) {
    const near = EDGE + depth * this.settings.rowHeight - Math.round(this.scroll);
    return this.hangs ? near : this.height - near - this.settings.rowHeight;
  }

  /** @param {MouseEvent} event */
  branchUnder({ offsetX, offsetY }) {
    const distance = (this.hangs ? offsetY : this.height - offsetY) + this.scroll - EDGE;
    return this.layout.branchAt(Math.floor(distance / this.settings.rowHeight), offsetX - MARGIN);
  }

  /** @param {Branch | null} branch */
  point(branch) {
    if (branch === this.pointed) return;
    this.pointed = branch;
    this.canvas.title = branch ? branch.look.title || branch.look.label : "";
    this.canvas.style.cursor = branch ? "pointer" : "";
    this.paint();
    this.listener.onPoint(this);
  }

  arrange() {
    const { tree, zoom } = this.picture;
    const { leastPixels, leastShare, leastTotal } = this.settings;
    this.element.classList.toggle("hangs", this.hangs);
    this.width = this.element.clientWidth;
    this.height = this.element.clientHeight;
    const span = Math.max(this.width - 2 * MARGIN, 1);
    const filled = zoom.look.id === 0 && leastTotal > zoom.width ? zoom.width / leastTotal : 1;
    const least = Math.max(NARROWEST, leastPixels, leastShare * span);
    this.layout = new Layout(tree, zoom, span * filled, least);
  }

  /**
   * Lays out, and makes room for, all that shows when scrolled this far.
   * @param {number} scroll
   */
  prepare(scroll) {
    const { rowHeight } = this.settings;
    this.layout.reach(Math.ceil((scroll + 2 * this.height) / rowHeight));
    const height = this.layout.levels.length * rowHeight + 2 * EDGE;
    this.spacer.style.height = `${Math.max(height - this.height, 0)}px`;
  }

  /**
   * Shows a new picture. A new zoom is brought into view, near the root's edge.
   * @param {import("./painter.js").Picture} picture
   * @param {boolean} hangs
   */
  show(picture, hangs) {
    const moved = picture.zoom !== this.picture.zoom || hangs !== this.hangs || !this.width;
    if (picture.tree !== this.picture.tree) this.selected = null;
    Object.assign(this, { picture, hangs });
    if (moved) {
      this.pointed = null;
      this.arrange();
      const { rowHeight } = this.settings;
      const hiddenRows = picture.zoom.depth - Math.floor(this.height / 4 / rowHeight);
      const scroll = Math.max(hiddenRows, 0) * rowHeight;
      this.prepare(scroll);
      this.scroll = scroll;
    }
    this.paint();
  }

  /**
   * Selects a branch and scrolls it into view.
   * @param {Branch | null} branch
   */
  select(branch) {
    this.selected = branch;
    this.pointed = null;
    if (branch) {
      const { rowHeight } = this.settings;
      const near = branch.depth * rowHeight;
      const slack = Math.min(3 * rowHeight, this.height / 4);
      const scroll = Math.min(
        Math.max(this.scroll, near + rowHeight + slack - this.height),
        near - slack,
      );
      this.prepare(scroll);
      this.scroll = scroll;
    }
    this.paint();
    this.listener.onPoint(this);
  }

  /**
   * How wide a branch would be, in pixels, under this zoom.
   * @param {Branch} branch
   * @param {Branch} zoom
   */
  widthUnder(branch, zoom) {
    return (branch.width / zoom.width) * (this.width - 2 * MARGIN);
  }

  /** The levels that are on the screen, each with its top edge. */
  visibleLevels() {
    const first = Math.max(Math.floor((this.scroll - EDGE) / this.settings.rowHeight), 0);
    const count = Math.ceil(this.height / this.settings.rowHeight) + 1;
    return this.layout.levels
      .slice(first, first + count)
      .map((boxes, i) => ({ boxes, y: this.topOf(first + i) }));
  }

  paint() {
    const { painter } = this;
    this.prepare(this.scroll);
    painter.begin(this.width, this.height);
    painter.context.translate(MARGIN, 0);
    for (const { boxes, y } of this.visibleLevels())
      for (const box of boxes) painter.drawBox(this.picture, box, y);

    painter.context.globalAlpha = 1;
    [this.pointed, this.selected].forEach((branch, i) => {
      const box = branch && this.layout.boxOf(branch);
      if (box) painter.outline(box, this.topOf(branch.depth), painter.ink, 1 + i);
    });
  }

  /** What is on the screen, in the window's coordinates: for scripts that drive the viewer. */
  describe() {
    const { left, top } = this.canvas.getBoundingClientRect();
    const height = this.settings.rowHeight;
    return this.visibleLevels().flatMap(({ boxes, y }) =>
      boxes
        .filter((box) => !box.crowd && y >= 0 && y + height <= this.height)
        .map(({ branch, x, width }) => ({
          name: branch.look.label,
          depth: branch.depth,
          fill: this.painter.fillOf(this.picture, branch),
          x: left + MARGIN + x,
          y: top + y,
          width,
          height,
        })),
    );
  }
}
