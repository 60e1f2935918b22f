// The viewer: turns a state into graphs, and what the user does into a new state.
import { CalleeTree } from "./callees.js";
import { CallerTree } from "./callers.js";
import { ChartTree } from "./chart.js";
import { Controls } from "./controls.js";
import { Details } from "./details.js";
import { baseName, element } from "./dom.js";
import { Graph } from "./graph.js";
import { Search, Tour } from "./search.js";
import { FunctionTable } from "./table.js";
import { Trail } from "./trail.js";
import { addressOf, branchAt } from "./tree.js";

/** @typedef {import("./looks.js").Look} Look */
/** @typedef {import("./tree.js").Branch} Branch */
/** @typedef {import("./tree.js").Tree} Tree */

/** A match narrower than the first of these, in pixels, is zoomed towards until it is the second. */
const HARD_TO_SEE = 8;
const EASY_TO_SEE = 60;
const LONGEST_NAME_IN_URL = 60;

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @param {Branch} branch */
function nameInUrl({ look, parent }) {
  return parent
    ? [...look.forms[look.forms.length - 1]].slice(0, LONGEST_NAME_IN_URL).join("")
    : "";
}

export class Viewer {
  /**
   * @param {import("./profile.js").Profile} profile
   * @param {boolean} ownsPage
   */
  constructor(profile, ownsPage) {
    this.profile = profile;
    this.trail = new Trail(profile.settings.inverted, ownsPage, () => this.update());
    /** The function whose callers and callees are shown. @type {Look | null} */
    this.focus = null;
    /** @type {Search | null} */
    this.search = null;
    /** @type {Tour | null} */
    this.tour = null;
    /** The parts of the state that the trees, the zoom and the search were last made from. */
    this.madeFrom = { trees: "", zoom: "", search: "" };

    const tree = new CalleeTree(this.arrangement(), profile.looks[0], []);
    const picture = { tree, zoom: tree.root, search: null, spotlight: null };
    this.graph = new Graph(profile, picture, false, this);
    this.callers = new Graph(profile, picture, false, this);
    /** The one of the two that was last pointed at. */
    this.active = this.graph;

    this.controls = new Controls(this);
    const { controls } = this;
    this.details = new Details(profile, [controls.group("copy", "calls")]);
    this.table = new FunctionTable(
      profile,
      (look) => this.showCalls(look),
      (look) => this.spotlight(look),
    );
    const sides = profile.settings.reversed ? "↑ callees   ↓ callers" : "↑ callers   ↓ callees";
    this.divider = element("div", { class: "divider faint" }, sides);
    const graphs = element("section", {}, this.callers.element, this.divider, this.graph.element);
    const main = element("main", {}, graphs, this.table.element);
    this.element = element("div", { class: "viewer", tabindex: "0" });
    this.element.append(
      controls.header,
      controls.toolbar,
      main,
      this.details.element,
      controls.help,
    );
    prefersDark.addEventListener("change", () => this.update());
  }

  /** @returns {import("./tree.js").Arrangement} */
  arrangement() {
    const { profile } = this;
    const { side, widestFirst } = this.trail.state;
    const column = side === "before" ? profile.before : side === "after" ? profile.after : null;
    return { profile, column: column ?? profile.either, widestFirst };
  }

  isChart() {
    return this.graph.picture.tree instanceof ChartTree;
  }

  isDark() {
    const { background, backgroundIsDark, textColour } = this.profile.settings;
    if (background) return backgroundIsDark;
    const { theme } = this.trail.state;
    return !textColour && (theme ? theme === "dark" : prefersDark.matches);
  }

  /** Returns the main tree, and the tree of callers if one is shown. @returns {Tree[]} */
  makeTrees() {
    const { profile } = this;
    const { calls, module, bottomUp } = this.trail.state;
    const arrangement = this.arrangement();
    const isFocus = (/** @type {Look} */ look) =>
      look.id !== 0 && look.label === calls && (baseName(look.module) || look.kind) === module;
    this.focus = (calls && profile.looks.find(isFocus)?.main) || null;
    if (this.focus) {
      const rows = profile.outermostRows(this.focus);
      return [
        new CalleeTree(arrangement, this.focus, rows),
        new CallerTree(arrangement, this.focus, rows),
      ];
    }
    if (bottomUp) return [new CallerTree(arrangement, null)];
    if (profile.timeline) return [new ChartTree(profile, profile.timeline)];
    return [new CalleeTree(arrangement, profile.looks[0], [0])];
  }

  /**
   * Says whether something must be made again, because what it is made from has changed.
   * @param {"trees" | "zoom" | "search"} what
   * @param {unknown[]} inputs
   */
  isStale(what, ...inputs) {
    const before = this.madeFrom[what];
    return before !== (this.madeFrom[what] = JSON.stringify(inputs));
  }

  /** Makes the screen show the trail's state. */
  update() {
    const { state } = this.trail;
    let { tree, zoom } = this.graph.picture;
    let callers = this.callers.picture.tree;
    const { calls, module, bottomUp, widestFirst, side } = state;
    if (this.isStale("trees", calls, module, bottomUp, widestFirst, side)) {
      [tree, callers = tree] = this.makeTrees();
      this.tour = null;
      this.active = this.graph;
    }
    if (this.isStale("zoom", this.madeFrom.trees, state.zoom, state.at)) {
      zoom = branchAt(tree, this.focus ? "" : state.zoom);
      if (nameInUrl(zoom) !== state.at) zoom = tree.root;
    }
    if (this.isStale("search", state.search, state.matchCase)) {
      const { looks } = this.profile;
      this.search = state.search ? new Search(looks, state.search, state.matchCase) : null;
      this.tour = null;
    }

    const { search, focus } = this;
    this.element.classList.toggle("dark", this.isDark());
    this.table.element.hidden = !state.table;
    this.callers.element.hidden = this.divider.hidden = !focus;
    if (state.table) this.table.show(this.arrangement().column, search);
    if (focus)
      this.callers.show({ tree: callers, zoom: callers.root, search, spotlight: null }, false);
    this.graph.show({ tree, zoom, search, spotlight: null }, state.icicle || focus !== null);
    if (this.graph.selected && !this.graph.layout.boxOf(this.graph.selected))
      this.graph.selected = null;
    this.controls.refreshSearch();
    this.onPoint(this.active);
  }

  /** The branch that the details describe and that commands act on. */
  subject() {
    return this.active.pointed ?? this.active.selected ?? this.active.picture.zoom;
  }

  /** The width within the zoom that the search matches. */
  matched() {
    const { tree, zoom } = this.graph.picture;
    return this.search?.matchedIn(tree, zoom) ?? 0;
  }

  /** @param {Graph} graph */
  onPoint(graph) {
    this.active = graph;
    this.details.show(graph.picture, this.subject(), this.arrangement().column);
    this.controls.refreshButtons();
  }

  /**
   * @param {Graph} graph
   * @param {Branch} branch
   */
  onChoose(graph, branch) {
    if (this.focus) return this.showCalls(branch.look);
    graph.selected = null;
    this.tour = null;
    this.zoomTo(branch);
  }

  /** @param {Branch} branch */
  zoomTo(branch) {
    this.trail.change({ zoom: addressOf(branch), at: nameInUrl(branch) }, true);
  }

  zoomOut() {
    const { parent } = this.graph.picture.zoom;
    if (parent) this.onChoose(this.graph, parent);
  }

  reset() {
    this.graph.selected = this.tour = null;
    this.trail.change({ zoom: "", at: "", calls: "", module: "" }, true);
  }

  escape() {
    if (!this.controls.help.hidden) this.controls.help.hidden = true;
    else if (this.trail.state.search) this.trail.change({ search: "" }, false);
    else this.reset();
    this.element.focus();
  }

  /** @param {Look} look */
  showCalls({ main }) {
    this.trail.change({ calls: main.label, module: baseName(main.module) || main.kind }, true);
  }

  /** @param {Look | null} spotlight */
  spotlight(spotlight) {
    for (const graph of this.focus ? [this.graph, this.callers] : [this.graph])
      graph.show({ ...graph.picture, spotlight }, graph.hangs);
  }

  /** @param {1 | -1} direction */
  visitMatch(direction) {
    const { graph, search } = this;
    if (!search) return;
    this.tour ??= new Tour(search.within(graph.picture.tree, graph.picture.zoom));
    const match = this.tour.step(direction);
    if (!match) return;

    graph.select(match);
    if (this.focus || (graph.layout.boxOf(match)?.width ?? 0) >= HARD_TO_SEE) return;
    let zoom = match;
    while (zoom.parent && graph.widthUnder(match, zoom.parent) >= EASY_TO_SEE) zoom = zoom.parent;
    this.zoomTo(zoom);
    graph.select(match);
  }

  /**
   * @param {number} across To the right.
   * @param {number} up On the screen.
   */
  moveSelection(across, up) {
    const graph = this.active;
    const from = graph.selected ?? graph.picture.zoom;
    const outward = graph.hangs ? -up : up;
    if (outward < 0 && !from.parent && this.focus) {
      const other = graph === this.graph ? this.callers : this.graph;
      graph.select(null);
      return other.select(other.picture.zoom);
    }
    graph.select(graph.layout.neighbourOf(from, across, outward) ?? from);
  }
}
