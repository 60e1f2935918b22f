// The table of functions.
import { formatBareWeight, formatCount, formatDifference, formatShare } from "./amounts.js";
import { baseName, element, swatch } from "./dom.js";

/** @typedef {import("./looks.js").Look} Look */
/** @typedef {import("./profile.js").Column} Column */
/** @typedef {"self" | "total" | "name"} SortKey */

const PAGE = 100;
/** About how many characters of a name there is room for. */
const NAME_ROOM = 36;

export class FunctionTable {
  /**
   * @param {import("./profile.js").Profile} profile
   * @param {(look: Look) => void} onChoose
   * @param {(look: Look | null) => void} onPoint
   */
  constructor(profile, onChoose, onPoint) {
    this.profile = profile;
    this.onChoose = onChoose;
    this.onPoint = onPoint;
    /** @type {SortKey} */
    this.key = "self";
    this.isReversed = false;
    /** @type {Column | null} */
    this.column = null;
    /** By function. @type {Column} */
    this.amounts = { self: new Float64Array(), total: new Float64Array() };
    /** @type {import("./search.js").Search | null} */
    this.search = null;
    /** @type {Look[]} */
    this.listed = [];

    this.head = element("tr");
    this.body = element("tbody");
    this.count = element("p", { class: "faint" });
    const table = element("table", {}, element("thead", {}, this.head), this.body);
    this.element = element("aside", { "aria-label": "Functions" }, table, this.count);
    this.body.addEventListener("pointerleave", () => onPoint(null));
    this.element.addEventListener("scroll", () => {
      const { scrollTop, scrollHeight, clientHeight } = this.element;
      if (scrollTop + 2 * clientHeight > scrollHeight) this.addPage();
    });
  }

  get showsChange() {
    return this.column === this.profile.either && this.profile.before !== null;
  }

  /**
   * @param {Column} column
   * @param {import("./search.js").Search | null} search Only its matches are listed.
   */
  show(column, search) {
    if (column === this.column && search === this.search) return;
    const { profile } = this;
    this.column = column;
    this.amounts = profile.byFunction(this.showsChange ? profile.after : column);
    if (profile.before && this.showsChange) {
      const before = profile.byFunction(profile.before);
      this.amounts = {
        self: this.amounts.self.map((after, id) => after - before.self[id]),
        total: this.amounts.total.map((after, id) => after - before.total[id]),
      };
    }
    this.search = search;
    this.list();
  }

  list() {
    const { key, search, amounts } = this;
    const order = key === "name" ? null : amounts[key];
    this.listed = this.profile.looks
      .filter((look) => look.id && look.main === look && look.kind !== "thread")
      .filter(
        (look) => (this.showsChange || amounts.total[look.id]) && search?.matches[look.id] !== 0,
      )
      .sort((a, b) => (order ? Math.abs(order[b.id]) - Math.abs(order[a.id]) : 0));
    if (this.isReversed) this.listed.reverse();

    const prefix = this.showsChange ? "Δ " : "";
    this.head.replaceChildren(
      this.heading("self", `${prefix}Self`),
      this.heading("total", `${prefix}Total`),
      this.heading("name", "Function"),
    );
    const { length } = this.listed;
    this.count.textContent = `${formatCount(length)} function${length === 1 ? "" : "s"}`;
    this.body.replaceChildren();
    this.element.scrollTop = 0;
    this.addPage();
  }

  /**
   * @param {SortKey} key
   * @param {string} label
   */
  heading(key, label) {
    const button = element("button", {}, label);
    button.addEventListener("click", () => {
      this.isReversed = key === this.key && !this.isReversed;
      this.key = key;
      this.list();
      /** @type {HTMLElement} */ (this.head.querySelector("[aria-sort] button")).focus();
    });
    const heading = element("th", { class: key }, button);
    const ascends = (key === "name") !== this.isReversed;
    if (key === this.key) heading.setAttribute("aria-sort", ascends ? "ascending" : "descending");
    return heading;
  }

  /** @param {number} amount */
  cell(amount) {
    const { settings } = this.profile;
    if (this.showsChange) return element("td", {}, formatDifference(settings, amount));
    const whole = this.column?.total[0] ?? 0;
    const share = formatShare(amount, whole);
    const cell = element("td", { title: formatBareWeight(settings, amount) }, share);
    cell.style.setProperty("--share", `${(100 * amount) / whole}%`);
    return cell;
  }

  /** @param {Look} look */
  row(look) {
    const place = baseName(look.module);
    const isPlaceWorthShowing = look.kind !== "JIT" && !look.label.startsWith(`[${place}`);
    const name = element(
      "button",
      { title: `${look.label}\n${look.module}`.trim() },
      this.profile.settings.colouring === "name" ? swatch(look.fill) : "",
      look.shortenedTo(NAME_ROOM),
      element("span", { class: "faint" }, isPlaceWorthShowing ? `  ${place}` : ""),
    );
    const { self, total } = this.amounts;
    const cells = [this.cell(self[look.id]), this.cell(total[look.id]), element("td", {}, name)];
    const row = element("tr", {}, ...cells);
    row.addEventListener("click", () => this.onChoose(look));
    row.addEventListener("pointerenter", () => this.onPoint(look));
    return row;
  }

  addPage() {
    const shown = this.body.childElementCount;
    this.body.append(...this.listed.slice(shown, shown + PAGE).map((look) => this.row(look)));
  }
}
