// The bar that names one box and gives its figures.
import {
  formatBareWeight,
  formatCount,
  formatGrowth,
  formatShare,
  formatTime,
  formatWeight,
} from "./amounts.js";
import { ChartTree } from "./chart.js";
import { baseName, element } from "./dom.js";

/** @typedef {import("./profile.js").Column} Column */

const LONGEST_LEADING_NAME = 100;

/**
 * @param {string} name
 * @param {string} amount
 * @param {string[]} notes
 */
function figure(name, amount, notes) {
  const rest = notes.filter(Boolean).map((note) => ` · ${note}`);
  return element("span", { class: name }, `${name} `, element("b", {}, amount), ...rest);
}

export class Details {
  /**
   * @param {import("./profile.js").Profile} profile
   * @param {HTMLElement[]} buttons
   */
  constructor(profile, buttons) {
    this.profile = profile;
    this.name = element("div", { class: "name" });
    this.figures = element("div", { class: "figures" });
    this.link = element("a", { class: "button", target: "_blank", rel: "noopener" }, "Open link");
    const words = element(
      "div",
      { class: "words", "aria-live": "polite" },
      this.name,
      this.figures,
    );
    this.element = element("footer", {}, words, this.link, ...buttons);
  }

  /**
   * @param {import("./painter.js").Picture} picture
   * @param {import("./tree.js").Branch} branch
   * @param {Column} column The one that gives the widths.
   */
  show({ tree, zoom }, branch, column) {
    const { settings, before, after, samples } = this.profile;
    const { look } = branch;
    // A name that may overflow comes last, after a form that keeps the function's own name.
    const lead = look.shortenedTo(LONGEST_LEADING_NAME);
    const place = [look.kind, baseName(look.module), look.title, lead !== look.label && look.label]
      .filter(Boolean)
      .join(" · ");
    this.name.replaceChildren(
      element("span", { class: "faint" }, settings.nameType && `${settings.nameType} `),
      element("b", { title: look.label }, lead),
      element("span", { class: "faint", title: look.module }, place && `  ${place}`),
    );
    this.link.hidden = !look.link;
    this.link.href = look.link;

    const isInZoom = zoom.look.id !== 0 && branch.depth >= zoom.depth;
    const figures = /** @type {const} */ (["total", "self"]).flatMap((name) => {
      const amountIn = (/** @type {Column} */ each) => tree[name](branch, each);
      const amount = amountIn(column);
      if (amount === null) return [];
      if (before && column === this.profile.either) {
        const [was, is] = [amountIn(before) ?? 0, amountIn(after) ?? 0];
        const change = `${formatBareWeight(settings, was)} → ${formatWeight(settings, is)}`;
        return figure(name, change, [formatGrowth(was, is)]);
      }
      const count = samples && column === after && branch.rows.length ? amountIn(samples) : null;
      return figure(name, formatWeight(settings, amount), [
        count ? `${formatCount(count)} ${settings.sampleName}${count === 1 ? "" : "s"}` : "",
        `${formatShare(amount, Math.max(column.total[0], settings.leastTotal))} of all`,
        isInZoom
          ? `${formatShare(amount, zoom.width)} of ${zoom.parent ? "zoom" : "function"}`
          : "",
      ]);
    });
    const time = tree instanceof ChartTree && tree.timeline.times[branch.sources[0]];
    if (time) figures.push(figure("starts", `${formatTime(time)} in`, []));
    this.figures.replaceChildren(...figures);
  }
}
