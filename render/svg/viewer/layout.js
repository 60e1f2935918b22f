// Where the boxes of a zoomed tree go, level by level.
import { childrenOf } from "./tree.js";

/** @typedef {import("./tree.js").Branch} Branch */

/**
 * One branch; or a crowd of neighbours that are each too narrow to draw, and `branch` is the first.
 * @typedef {{ branch: Branch, crowd: Branch[] | null, x: number, width: number }} Box
 */

/** Levels beyond the screen are laid out until this many rows have been visited. */
const SPARE_EFFORT = 300_000;

export class Layout {
  /**
   * @param {import("./tree.js").Tree} tree
   * @param {Branch} zoom
   * @param {number} width In pixels, as is the next.
   * @param {number} leastWidth
   */
  constructor(tree, zoom, width, leastWidth) {
    this.tree = tree;
    this.scale = width / zoom.width;
    this.leastWidth = leastWidth;
    this.isComplete = false;
    /** @type {Box[][]} */
    this.levels = [];
    for (let branch = /** @type {Branch | null} */ (zoom); branch?.width; branch = branch.parent)
      this.levels.push([{ branch, crowd: null, x: 0, width }]);
    this.levels.reverse();
  }

  /**
   * Lays out at least `count` levels, if there are that many, and more while that is cheap.
   * @param {number} count
   */
  reach(count) {
    if (this.levels.length > count) return;
    for (let effort = 0; !this.isComplete;) {
      if (effort > SPARE_EFFORT && this.levels.length > count) return;
      /** @type {Box[]} */
      const level = [];
      for (const box of this.levels.at(-1) ?? []) {
        if (box.crowd) continue;
        this.placeChildren(box, level);
        effort += 1 + box.branch.rows.length;
      }
      if (level.length) this.levels.push(level);
      else this.isComplete = true;
    }
  }

  /**
   * @param {Box} parent
   * @param {Box[]} level
   */
  placeChildren(parent, level) {
    /** @type {Box | null} */
    let last = null;
    for (const branch of childrenOf(this.tree, parent.branch)) {
      const x = parent.x + branch.offset * this.scale;
      const width = branch.width * this.scale;
      const isNarrow = width < this.leastWidth;
      if (isNarrow && last?.crowd && x < last.x + last.width + 0.5) {
        last.crowd.push(branch);
        last.width = x + width - last.x;
      } else {
        level.push((last = { branch, crowd: isNarrow ? [branch] : null, x, width }));
      }
    }
  }

  /**
   * @param {number} depth
   * @param {number} x
   */
  branchAt(depth, x) {
    const box = this.levels[depth]?.find((each) => each.x <= x && x < each.x + each.width);
    if (!box?.crowd) return box?.branch ?? null;
    const offset = box.branch.offset + (x - box.x) / this.scale;
    return box.crowd.find((branch) => offset < branch.offset + branch.width) ?? box.branch;
  }

  /** @param {Branch} branch */
  boxOf(branch) {
    return this.levels[branch.depth]?.find((box) => box.branch === branch && !box.crowd);
  }

  /**
   * The drawn branch to the right (1) or left (-1); or else the widest child (1) or the parent (-1).
   * @param {Branch} branch
   * @param {number} across
   * @param {number} outward
   */
  neighbourOf(branch, across, outward) {
    if (outward < 0) return branch.parent;
    const drawn = (this.levels[branch.depth + outward] ?? [])
      .filter((box) => !box.crowd)
      .map((box) => box.branch);
    if (across) return drawn[drawn.indexOf(branch) + across];
    return drawn.filter((each) => each.parent === branch).sort((a, b) => b.width - a.width)[0];
  }
}
