// What the ways of arranging a profile have in common. A tree is unfolded only as far as it is
// looked at, so the cost of a view follows what is on the screen, not the size of the profile.

/** @typedef {import("./looks.js").Look} Look */
/** @typedef {import("./profile.js").Column} Column */
/** @typedef {import("./profile.js").Profile} Profile */

/** Which amounts give the widths, and how siblings are ordered. */
/** @typedef {{ profile: Profile, column: Column, widestFirst: boolean }} Arrangement */

/** The width of the stacks in a branch that have a match in it or beyond it. */
/** @typedef {(branch: Branch) => number} Matcher */

/** What one box stands for. */
export class Branch {
  depth = 0;

  /**
   * @param {Branch | null} parent
   * @param {Look} look
   */
  constructor(parent, look) {
    this.parent = parent;
    this.look = look;
    if (parent) this.depth = parent.depth + 1;
    this.width = 0;
    /** Where it starts in its parent. */
    this.offset = 0;
    /** The profile's rows that are merged in it. @type {number[]} */
    this.rows = [];
    /** What it takes its width from; each kind of tree says what these are. @type {number[]} */
    this.sources = this.rows;
    /** @type {Branch[] | null} */
    this.children = null;
  }
}

/**
 * @param {Float64Array} amounts
 * @param {number[]} rows
 */
export function sumOver(amounts, rows) {
  let sum = 0;
  for (const row of rows) sum += amounts[row];
  return sum;
}

/**
 * Puts branches in their order, without those of no width.
 * @param {Map<Look, Branch>} branches
 * @param {Arrangement} arrangement
 */
export function inOrder(branches, { widestFirst }) {
  const ordered = [...branches.values()]
    .filter((branch) => branch.width > 0)
    .sort((a, b) => (widestFirst && b.width - a.width) || a.look.id - b.look.id);
  for (let i = 1; i < ordered.length; i++)
    ordered[i].offset = ordered[i - 1].offset + ordered[i - 1].width;
  return ordered;
}

/**
 * @typedef {object} Tree
 * @property {Branch} root
 * @property {(branch: Branch) => Branch[]} unfold Use childrenOf(), which remembers the result.
 * @property {(branch: Branch, column: Column) => number} total
 * @property {(branch: Branch, column: Column) => number | null} self Null where it has no meaning.
 * @property {(branch: Branch, source: number) => boolean} holds
 * @property {(matches: Uint8Array) => Matcher} matcher `matches` is by look.
 */

/**
 * @param {Tree} tree
 * @param {Branch} branch
 */
export function childrenOf(tree, branch) {
  return (branch.children ??= tree.unfold(branch));
}

/**
 * A short text by which branchAt() finds the branch again, in any order of siblings.
 * @param {Branch} branch
 */
export function addressOf(branch) {
  return branch.parent ? `${branch.depth}.${branch.sources[0]}` : "";
}

/**
 * The branch at an address, or the nearest to it on the way from the root.
 * @param {Tree} tree
 * @param {string} address
 */
export function branchAt(tree, address) {
  const [depth, source] = address.split(".").map(Number);
  let branch = tree.root;
  while (branch.depth < depth) {
    const child = childrenOf(tree, branch).find((each) => tree.holds(each, source));
    if (!child) break;
    branch = child;
  }
  return branch;
}
