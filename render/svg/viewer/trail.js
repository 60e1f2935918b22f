// What the viewer is showing, and going back and forward through it.

/**
 * @typedef {object} State
 * @property {string} zoom The address of the zoomed branch.
 * @property {string} at Its name, so that an address is not applied to another profile.
 * @property {string} calls The function whose callers and callees are shown, if any.
 * @property {string} module That function's.
 * @property {string} search
 * @property {boolean} matchCase
 * @property {boolean} bottomUp
 * @property {boolean} icicle
 * @property {boolean} widestFirst
 * @property {boolean} table
 * @property {string} side Of a differential: "before", "after" or "difference".
 * @property {string} theme "light", "dark", or "" to follow the system.
 */

/** @param {boolean} icicle */
function defaultState(icicle) {
  /** @type {State} */
  const state = {
    zoom: "",
    at: "",
    calls: "",
    module: "",
    search: "",
    matchCase: false,
    bottomUp: false,
    icicle,
    widestFirst: false,
    table: false,
    side: "difference",
    theme: "",
  };
  return state;
}

/** A graph that has the page to itself keeps its trail in the browser's history and the URL. */
export class Trail {
  /**
   * @param {boolean} icicle The default.
   * @param {boolean} ownsPage
   * @param {() => void} onMove
   */
  constructor(icicle, ownsPage, onMove) {
    this.defaults = defaultState(icicle);
    this.ownsPage = ownsPage;
    this.onMove = onMove;
    /** @type {number} */
    this.place = ownsPage ? (history.state?.place ?? 0) : 0;
    this.last = this.place;
    this.state = this.parse(location.hash);
    this.states = [this.state];
    if (ownsPage) addEventListener("popstate", (event) => this.arrive(event.state?.place));
    if (ownsPage) history.replaceState({ place: this.place }, "");
  }

  /**
   * @param {string} hash
   * @returns {State}
   */
  parse(hash) {
    const given = new URLSearchParams(hash.slice(1));
    const fields = Object.entries(this.defaults).flatMap(([name, usual]) => {
      const value = given.get(name);
      return value === null ? [] : [[name, typeof usual === "boolean" ? value === "1" : value]];
    });
    return { ...this.defaults, ...Object.fromEntries(fields) };
  }

  url() {
    const fields = Object.entries(this.state)
      .filter(([name, value]) => value !== this.defaults[/** @type {keyof State} */ (name)])
      .map(([name, value]) => [name, String(typeof value === "boolean" ? Number(value) : value)]);
    return location.href.split("#")[0] + (fields.length ? `#${new URLSearchParams(fields)}` : "");
  }

  /** @param {number | undefined} place Undefined if the user typed the URL. */
  arrive(place) {
    if (place === undefined) history.replaceState({ place: (this.last = this.place + 1) }, "");
    this.place = place ?? this.last;
    this.last = Math.max(this.last, this.place);
    this.state = this.parse(location.hash);
    this.onMove();
  }

  /**
   * @param {Partial<State>} changes
   * @param {boolean} isStep Whether going back undoes it.
   */
  change(changes, isStep) {
    const before = JSON.stringify(this.state);
    this.state = { ...this.state, ...changes };
    if (JSON.stringify(this.state) === before) return;
    if (isStep) this.last = ++this.place;
    this.states[this.place] = this.state;
    this.onMove();
    if (this.ownsPage)
      history[isStep ? "pushState" : "replaceState"]({ place: this.place }, "", this.url());
  }

  /** @param {1 | -1} direction */
  canGo(direction) {
    return direction < 0 ? this.place > 0 : this.place < this.last;
  }

  /** @param {1 | -1} direction */
  go(direction) {
    if (!this.canGo(direction)) return;
    if (this.ownsPage) return history.go(direction);
    this.state = this.states[(this.place += direction)];
    this.onMove();
  }
}
