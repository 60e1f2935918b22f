// What render/svg/viewer.c says about the picture as a whole.
import { decode } from "./block.js";

/** @typedef {ReturnType<typeof readSettings>} Settings */

/** @param {import("./block.js").Cursor} section */
export function readSettings(section) {
  const pairs = section.pairs();
  const text = (/** @type {string} */ name) => decode(pairs.get(name) ?? new Uint8Array());
  const number = (/** @type {string} */ name) => Number(text(name));
  return {
    title: text("title"),
    subtitle: text("subtitle"),
    summary: text("summary"),
    warnings: text("warnings"),
    notes: text("notes"),
    nameType: text("nameType"),

    unit: text("unit"),
    showsTime: Boolean(number("showsTime")),
    sampleName: text("sampleName"),
    reversed: Boolean(number("reversed")),
    factor: number("factor"),
    scale: number("scale"),
    places: number("places"),

    font: `${number("fontSize")}px ${text("font")}`,
    fontSize: number("fontSize"),
    rowHeight: number("rowHeight"),
    inverted: Boolean(number("inverted")),
    leastPixels: number("leastPixels"),
    leastShare: number("leastShare"),
    leastTotal: number("leastTotal"),

    colouring: text("colouring"),
    ramp: text("ramp").match(/#.{6}/g) ?? [],
    legend: (text("legend").match(/#[^#]+/g) ?? []).map((item) => ({
      swatch: item.slice(0, 7),
      meaning: item.slice(7),
    })),
    background: text("background"),
    backgroundIsDark: Boolean(number("backgroundIsDark")),
    textColour: text("textColour"),
    searchColour: text("searchColour") || "#e58cff",
    strokeColour: text("strokeColour"),
    labelColour: text("labelColour"),
    selfShrank: text("selfShrank"),
    selfGrew: text("selfGrew"),
  };
}
