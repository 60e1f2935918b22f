// The tree turned round: what calls some rows, and so on to the root.
import { Branch, inOrder, sumOver } from "./tree.js";

/** @typedef {import("./looks.js").Look} Look */
/** @typedef {import("./profile.js").Column} Column */
/** @typedef {import("./tree.js").Tree} Tree */

/**
 * A branch's sources are the rows where its stacks started, and its rows are how far each has got.
 * @implements {Tree}
 */
export class CallerTree {
  /**
   * @param {import("./tree.js").Arrangement} arrangement
   * @param {Look | null} look One function; or null for the whole profile, from the bottom up.
   * @param {number[]} [rows] The function's.
   */
  constructor(arrangement, look, rows = []) {
    const { profile, column } = arrangement;
    this.arrangement = arrangement;
    this.isBottomUp = !look;
    if (!look)
      for (let row = 0; row < profile.count; row++) if (profile.either.self[row]) rows.push(row);
    this.root = new Branch(null, look ?? profile.looks[0]);
    this.root.rows = this.root.sources = rows;
    this.root.width = this.total(this.root, column);
  }

  /** @param {Column} column */
  amountsIn(column) {
    return this.isBottomUp ? column.self : column.total;
  }

  /** @param {Branch} branch */
  unfold(branch) {
    const { profile, column } = this.arrangement;
    const amounts = this.amountsIn(column);
    const climbs = branch.depth > 0 || !this.isBottomUp;
    /** @type {Map<Look, Branch>} */
    const children = new Map();
    for (let i = 0; i < branch.rows.length; i++) {
      const row = climbs ? profile.parent[branch.rows[i]] : branch.rows[i];
      if (row === 0) continue;
      const look = profile.looks[profile.look[row]].main;
      let child = children.get(look);
      if (!child) {
        children.set(look, (child = new Branch(branch, look)));
        child.sources = [];
      }
      child.rows.push(row);
      child.sources.push(branch.sources[i]);
      child.width += amounts[branch.sources[i]];
    }
    return inOrder(children, this.arrangement);
  }

  /**
   * @param {Branch} branch
   * @param {Column} column
   */
  total(branch, column) {
    return sumOver(this.amountsIn(column), branch.sources);
  }

  /**
   * @param {Branch} branch
   * @param {Column} column
   */
  self(branch, column) {
    const { reversed } = this.arrangement.profile.settings;
    return this.isBottomUp && !reversed && branch.depth === 1 ? this.total(branch, column) : null;
  }

  /**
   * @param {Branch} branch
   * @param {number} source
   */
  holds(branch, source) {
    return branch.sources.includes(source);
  }

  /** @param {Uint8Array} matches */
  matcher(matches) {
    const { count, look, parent } = this.arrangement.profile;
    const amounts = this.amountsIn(this.arrangement.column);
    const leadsToMatch = new Uint8Array(count);
    for (let row = 1; row < count; row++)
      leadsToMatch[row] = matches[look[row]] | leadsToMatch[parent[row]];
    return (/** @type {Branch} */ { rows, sources }) =>
      rows.reduce((sum, row, i) => sum + leadsToMatch[row] * amounts[sources[i]], 0);
  }
}
