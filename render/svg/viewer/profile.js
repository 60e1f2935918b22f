// The saved call tree, in flat arrays. Rows are in depth-first order and row 0 is the root, so a
// row's descendants are the rows from it up to its `end`.
import { Cursor } from "./block.js";
import { readLooks } from "./looks.js";
import { readSettings } from "./settings.js";

/** An amount for each row: its own, and with its descendants'. */
/** @typedef {{ self: Float64Array, total: Float64Array }} Column */

/** Each moment's row, its nanoseconds since the first, and the weight of all those before it. */
/** @typedef {{ rows: number[], times: number[], starts: number[] }} Timeline */

/** @param {Cursor} section */
function readTimeline(section) {
  /** @type {Timeline} */
  const timeline = { rows: [], times: [], starts: [0] };
  for (let time = 0, sum = 0; section.hasMore(); section.skip(1)) {
    const wait = section.number();
    timeline.times.push(timeline.times.length ? (time += wait) : 0);
    timeline.rows.push(section.number());
    timeline.starts.push((sum += section.number()));
  }
  return timeline;
}

export class Profile {
  /** @param {Map<string, Uint8Array>} sections */
  constructor(sections) {
    const open = (/** @type {string} */ name) => new Cursor(sections.get(name));
    const { looks, lookOfFrame } = readLooks(open);
    this.looks = looks;
    this.settings = readSettings(open("viewer.settings"));

    const climbs = open("tree.climbs");
    this.count = 1;
    for (let i = 0; i < climbs.source.length; i++) if (climbs.source[i] < 128) this.count++;
    this.look = new Uint32Array(this.count);
    this.parent = new Uint32Array(this.count);
    this.end = new Uint32Array(this.count).fill(this.count);
    this.readShape(climbs, open("tree.frames"), lookOfFrame);

    this.after = this.readColumn(open("tree.weights"));
    this.before = sections.has("baseline.weights")
      ? this.readColumn(open("baseline.weights"))
      : null;
    this.samples = this.settings.sampleName ? this.readColumn(open("tree.samples")) : null;
    /** The larger of each stack's two weights, which leaves room for what was removed. */
    this.either = this.before ? this.largerOf(this.before, this.after) : this.after;
    this.timeline = sections.has("timeline") ? readTimeline(open("timeline")) : null;
    /** @type {Map<Column, Column>} */
    this.functionAmounts = new Map();
  }

  /**
   * @param {Cursor} climbs
   * @param {Cursor} frames
   * @param {Uint32Array} lookOfFrame
   */
  readShape(climbs, frames, lookOfFrame) {
    const { count, look, parent, end } = this;
    for (let row = 1; row < count; row++) {
      let above = row - 1;
      for (let climb = climbs.number(); climb > 0; climb--) {
        end[above] = row;
        above = parent[above];
      }
      parent[row] = above;
      look[row] = lookOfFrame[frames.number()];
    }
  }

  /** @param {Cursor} section */
  readColumn(section) {
    const multiplier = section.number();
    const self = new Float64Array(this.count);
    for (let row = 0; row < self.length; row++) self[row] = section.number() * multiplier;
    return this.withTotals(self);
  }

  /**
   * @param {Column} one
   * @param {Column} other
   */
  largerOf(one, other) {
    return this.withTotals(one.self.map((weight, row) => Math.max(weight, other.self[row])));
  }

  /**
   * @param {Float64Array} self
   * @returns {Column}
   */
  withTotals(self) {
    const { parent } = this;
    const total = self.slice();
    for (let row = this.count - 1; row > 0; row--) total[parent[row]] += total[row];
    return { self, total };
  }

  /**
   * The rows of a function that are not inside another call of it.
   * @param {import("./looks.js").Look} main
   */
  outermostRows(main) {
    const rows = [];
    for (let row = 0; row < this.count;) {
      const found = this.looks[this.look[row]].main === main;
      if (found) rows.push(row);
      row = found ? this.end[row] : row + 1;
    }
    return rows;
  }

  /**
   * Each function's amounts, by the id of its main look. A recursive one counts once a stack.
   * @param {Column} column
   * @returns {Column}
   */
  byFunction(column) {
    const known = this.functionAmounts.get(column);
    if (known) return known;
    const mainOf = Uint32Array.from(this.looks, (look) => look.main.id);
    const self = new Float64Array(mainOf.length);
    const total = new Float64Array(mainOf.length);
    const runsUntil = new Uint32Array(mainOf.length);
    for (let row = 1; row < this.count; row++) {
      const id = mainOf[this.look[row]];
      if (!this.settings.reversed) self[id] += column.self[row];
      else if (this.parent[row] === 0) self[id] += column.total[row];
      if (row >= runsUntil[id]) {
        total[id] += column.total[row];
        runsUntil[id] = this.end[row];
      }
    }
    this.functionAmounts.set(column, { self, total });
    return { self, total };
  }
}
