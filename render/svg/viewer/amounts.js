// Weights and shares in words, spelt as lib/profile/amount.h spells them.

/** @typedef {import("./settings.js").Settings} Settings */

/**
 * @param {number} value
 * @param {number} [places]
 */
export function formatCount(value, places = 0) {
  if (value > Number.MAX_SAFE_INTEGER) return `≈${value.toPrecision(6)}`;
  // A double has 15 true digits.
  const truePlaces = Math.max(Math.min(places, 14 - Math.floor(Math.log10(value))), 0);
  const [whole, fraction = ""] = value.toFixed(truePlaces).split(".");
  return whole.replace(/\B(?=(\d{3})+$)/g, ",") + `.${fraction}`.replace(/\.?0*$/, "");
}

/** @param {number} nanoseconds */
export function formatTime(nanoseconds) {
  const seconds = Math.round(nanoseconds / 1e9);
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  if (seconds >= 100) return `${minutes} min ${seconds % 60} s`;
  let value = nanoseconds;
  let unit = 0;
  for (; value >= 999.5; unit++) value /= 1000;
  const places = unit === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return `${value.toFixed(places)} ${["ns", "µs", "ms", "s"][unit]}`;
}

/**
 * Without the unit, unless it is a time.
 * @param {Settings} settings
 * @param {number} weight
 */
export function formatBareWeight({ factor, scale, places, showsTime }, weight) {
  const value = (weight * factor) / 10 ** scale;
  return showsTime ? formatTime(value) : formatCount(value, places);
}

/**
 * @param {Settings} settings
 * @param {number} weight
 */
export function formatWeight(settings, weight) {
  const number = formatBareWeight(settings, weight);
  const unit = number === "1" && settings.unit === "samples" ? "sample" : settings.unit;
  return settings.showsTime || !unit ? number : `${number} ${unit}`;
}

/**
 * Only the whole is "100%", and only nothing is "0%".
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
  if (part === 0 || part >= whole) return part ? "100%" : "0%";
  const percent = (100 * part) / whole;
  if (percent < 0.005) return "<0.01%";
  return `${Math.min(percent, 99.9).toFixed(percent < 0.995 ? 2 : 1)}%`;
}

/**
 * @param {Settings} settings
 * @param {number} change
 */
export function formatDifference(settings, change) {
  return (change < 0 ? "-" : change > 0 ? "+" : "") + formatBareWeight(settings, Math.abs(change));
}

/**
 * @param {number} before
 * @param {number} after
 */
export function formatGrowth(before, after) {
  if (before === after) return "same";
  if (before === 0 || after === 0) return after ? "new" : "removed";
  return `${after > before ? "+" : ""}${(100 * (after / before - 1)).toFixed(1)}%`;
}
