// The flame chart: samples stay in time order, and only neighbours are merged.
import { Branch } from "./tree.js";

/** @typedef {import("./tree.js").Tree} Tree */

/**
 * A branch's sources are its first moment and the one after its last.
 * @implements {Tree}
 */
export class ChartTree {
  /**
   * @param {import("./profile.js").Profile} profile
   * @param {import("./profile.js").Timeline} timeline
   */
  constructor(profile, timeline) {
    this.profile = profile;
    this.timeline = timeline;
    this.depth = new Uint32Array(profile.count);
    for (let row = 1; row < profile.count; row++)
      this.depth[row] = this.depth[profile.parent[row]] + 1;
    this.root = new Branch(null, profile.looks[0]);
    this.root.sources = [0, timeline.rows.length];
    this.root.width = timeline.starts[timeline.rows.length];
  }

  /** @param {number} moment */
  weightOf(moment) {
    return this.timeline.starts[moment + 1] - this.timeline.starts[moment];
  }

  /** @param {Branch} branch */
  unfold(branch) {
    const { profile, depth } = this;
    /** @type {Branch[]} */
    const children = [];
    let child = /** @type {Branch | null} */ (null);
    let row = 0;
    for (let moment = branch.sources[0]; moment < branch.sources[1]; moment++) {
      const leaf = this.timeline.rows[moment];
      if (depth[leaf] <= branch.depth) {
        child = null;
        continue;
      }
      if (row === 0 || leaf < row || leaf >= profile.end[row])
        for (row = leaf; depth[row] > branch.depth + 1;) row = profile.parent[row];
      const look = profile.looks[profile.look[row]];
      if (child?.look !== look) {
        children.push((child = new Branch(branch, look)));
        child.sources = [moment, moment];
        child.offset = this.timeline.starts[moment] - this.timeline.starts[branch.sources[0]];
      }
      child.sources[1] = moment + 1;
      child.width += this.weightOf(moment);
    }
    return children.filter((each) => each.width > 0);
  }

  /** @param {Branch} branch */
  total(branch) {
    return branch.width;
  }

  /**
   * @param {Branch} branch
   * @param {(row: number) => boolean} counts
   */
  weightWhere(branch, counts) {
    let sum = 0;
    for (let moment = branch.sources[0]; moment < branch.sources[1]; moment++)
      if (counts(this.timeline.rows[moment])) sum += this.weightOf(moment);
    return sum;
  }

  /** @param {Branch} branch */
  self(branch) {
    if (this.profile.settings.reversed) return branch.depth === 1 ? branch.width : null;
    return this.weightWhere(branch, (row) => this.depth[row] === branch.depth);
  }

  /**
   * @param {Branch} branch
   * @param {number} source
   */
  holds(branch, source) {
    return branch.sources[0] <= source && source < branch.sources[1];
  }

  /** @param {Uint8Array} matches */
  matcher(matches) {
    const { count, look, parent } = this.profile;
    const deepestMatch = new Uint32Array(count);
    for (let row = 1; row < count; row++)
      deepestMatch[row] = matches[look[row]] ? this.depth[row] : deepestMatch[parent[row]];
    return (/** @type {Branch} */ branch) =>
      this.weightWhere(branch, (row) => deepestMatch[row] >= Math.max(branch.depth, 1));
  }
}
