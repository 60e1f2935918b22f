// The usual tree: what some rows call, and so on to the leaves.
import { Branch, inOrder, sumOver } from "./tree.js";

/** @typedef {import("./looks.js").Look} Look */
/** @typedef {import("./profile.js").Column} Column */
/** @typedef {import("./tree.js").Tree} Tree */

/**
 * A branch's sources are its rows.
 * @implements {Tree}
 */
export class CalleeTree {
  /**
   * @param {import("./tree.js").Arrangement} arrangement
   * @param {Look} look
   * @param {number[]} rows
   */
  constructor(arrangement, look, rows) {
    this.arrangement = arrangement;
    this.root = new Branch(null, look);
    this.root.rows = this.root.sources = rows;
    this.root.width = this.total(this.root, arrangement.column);
  }

  /** @param {Branch} branch */
  unfold(branch) {
    const { profile, column } = this.arrangement;
    /** @type {Map<Look, Branch>} */
    const children = new Map();
    for (const parent of branch.rows) {
      for (let row = parent + 1; row < profile.end[parent]; row = profile.end[row]) {
        const look = profile.looks[profile.look[row]];
        let child = children.get(look);
        if (!child) children.set(look, (child = new Branch(branch, look)));
        child.rows.push(row);
        child.width += column.total[row];
      }
    }
    return inOrder(children, this.arrangement);
  }

  /**
   * @param {Branch} branch
   * @param {Column} column
   */
  total(branch, column) {
    return sumOver(column.total, branch.rows);
  }

  /**
   * @param {Branch} branch
   * @param {Column} column
   */
  self(branch, column) {
    const { profile } = this.arrangement;
    // A function's own time includes that of its recursive calls, which are further out.
    if (!branch.parent && branch.look.id) return profile.byFunction(column).self[branch.look.id];
    if (profile.settings.reversed)
      return branch.parent?.look.id === 0 ? this.total(branch, column) : null;
    return sumOver(column.self, branch.rows);
  }

  /**
   * @param {Branch} branch
   * @param {number} source
   */
  holds(branch, source) {
    const { end } = this.arrangement.profile;
    return branch.rows.some((row) => row <= source && source < end[row]);
  }

  /** @param {Uint8Array} matches */
  matcher(matches) {
    const { count, look, parent } = this.arrangement.profile;
    const { total } = this.arrangement.column;
    const matched = new Float64Array(count);
    for (let row = count - 1; row > 0; row--) {
      if (matches[look[row]]) matched[row] = total[row];
      matched[parent[row]] += matched[row];
    }
    return (/** @type {Branch} */ branch) => sumOver(matched, branch.rows);
  }
}
