// Finding functions by name, including those too narrow to be drawn.
import { childrenOf } from "./tree.js";

/** @typedef {import("./tree.js").Branch} Branch */
/** @typedef {import("./tree.js").Tree} Tree */

export class Search {
  /**
   * @param {import("./looks.js").Look[]} looks
   * @param {string} text
   * @param {boolean} matchCase
   */
  constructor(looks, text, matchCase) {
    const flags = matchCase ? "" : "i";
    /** Whether the text is no regular expression, and is taken as it stands. */
    this.isLiteral = false;
    let pattern;
    try {
      pattern = new RegExp(text, flags);
    } catch {
      this.isLiteral = true;
      pattern = new RegExp(text.replace(/\W/g, "\\$&"), flags);
    }
    /** By look. The root is no function, so it never matches. */
    this.matches = Uint8Array.from(looks, (look) => Number(look.id && pattern.test(look.label)));
    /** @type {WeakMap<Tree, import("./tree.js").Matcher>} */
    this.matchers = new WeakMap();
  }

  /**
   * The width of the stacks in a branch that match in it or beyond it, each counted once.
   * @param {Tree} tree
   * @param {Branch} branch
   */
  matchedIn(tree, branch) {
    let matcher = this.matchers.get(tree);
    if (!matcher) this.matchers.set(tree, (matcher = tree.matcher(this.matches)));
    return matcher(branch);
  }

  /**
   * The outermost matches in a branch, widest first.
   * @param {Tree} tree
   * @param {Branch} scope
   */
  *within(tree, scope) {
    // No match in a branch is wider than all its matches together, so the widest comes out first.
    const waiting = [{ branch: scope, matched: this.matchedIn(tree, scope) }];
    for (let next; (next = waiting.pop());) {
      if (this.matches[next.branch.look.id]) {
        yield next.branch;
        continue;
      }
      for (const branch of [...childrenOf(tree, next.branch)].reverse()) {
        const matched = this.matchedIn(tree, branch);
        if (matched) waiting.push({ branch, matched });
      }
      waiting.sort((a, b) => a.matched - b.matched);
    }
  }
}

/** A walk to and fro through the matches, which are found only as they are needed. */
export class Tour {
  /** @param {Iterator<Branch>} matches */
  constructor(matches) {
    this.rest = matches;
    /** @type {Branch[]} */
    this.seen = [];
    this.place = -1;
  }

  /**
   * Past the last match comes the first again; the first has nothing before it.
   * @param {1 | -1} direction
   * @returns {Branch | undefined}
   */
  step(direction) {
    this.place = Math.max(this.place + direction, 0);
    if (this.place === this.seen.length) {
      const next = this.rest.next();
      if (next.done) this.place = 0;
      else this.seen.push(next.value);
    }
    return this.seen[this.place];
  }
}
