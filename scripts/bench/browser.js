// Usage: node browser.js RUNS FILE.svg...
//
// Times graphs of one profile in Chromium, taking turns, and prints the median seconds as JSON. The
// first file is cflame's; the rest are FlameGraph's or inferno's. Each time ends when the browser
// has finished the frame that shows the result.
import { argv } from "node:process";
import { pathToFileURL } from "node:url";
import { launchChromium } from "../../tests/browser/chromium.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {{ name: string, x: number, y: number, width: number }} Box */

/** Runs in the page, before its own scripts. Leaves each time in `window.times`. */
function watch() {
  /** @type {number[]} */
  const times = [];
  Object.assign(window, { times });
  const finish = (/** @type {number} */ start) =>
    requestAnimationFrame(() => setTimeout(() => times.push((performance.now() - start) / 1000)));
  let awaited = 2;
  const loaded = () => --awaited || finish(0);
  addEventListener("cflame-ready", loaded);
  addEventListener("load", () => {
    if (!document.querySelector(".cflame")) loaded();
    loaded();
  });
  addEventListener("click", (event) => finish(event.timeStamp), true);
}

/**
 * @param {Page} page
 * @param {number} index
 * @returns {Promise<number>}
 */
async function timeOf(page, index) {
  const handle = await page.waitForFunction((i) => Reflect.get(window, "times")[i], index, {
    polling: 100,
    timeout: 300_000,
  });
  await page.waitForTimeout(200);
  return handle.jsonValue();
}

/**
 * The boxes of either kind of graph. A peer's is scrolled to its root first.
 * @param {Page} page
 * @returns {Promise<Box[]>}
 */
function boxesOf(page) {
  return page.evaluate(() => {
    const ours = Reflect.get(document.documentElement, "cflame");
    if (ours) return ours.boxes();
    scrollTo(0, 1e9);
    return [...document.querySelectorAll("#frames > g")].map((group) => {
      const { x, y, width } = group.children[1].getBoundingClientRect();
      return { name: group.children[0].textContent, x, y, width };
    });
  });
}

/**
 * Loads a graph, zooms to its widest box of under half the width, and resets it.
 * @param {Page} page
 * @param {string} file
 */
async function measure(page, file) {
  await page.addInitScript(watch);
  await page.goto(pathToFileURL(file).href, { timeout: 300_000 });
  const load = await timeOf(page, 0);
  const boxes = (await boxesOf(page)).filter(({ y }) => y > 0);
  boxes.sort((a, b) => b.width - a.width || b.y - a.y);
  const target = boxes.find(({ width }) => width < boxes[0].width / 2) ?? boxes[boxes.length - 1];
  await page.waitForTimeout(200);
  await page.mouse.click(target.x + target.width / 2, target.y + 8);
  const zoom = await timeOf(page, 1);
  await page.locator("#reset, #unzoom").click();
  return { load, zoom, reset: await timeOf(page, 2) };
}

const [runs, ...files] = argv.slice(2);
const browser = await launchChromium();
/** @type {Record<string, number>[][]} */
const results = files.map(() => []);
for (let run = 0; run < Number(runs); run++) {
  for (const [i, file] of files.entries()) {
    const page = await browser.newPage({ viewport: { width: 1366, height: 650 } });
    results[i].push(await measure(page, file));
    await page.close();
  }
}
await browser.close();

const median = (/** @type {number[]} */ times) => times.sort((a, b) => a - b)[times.length >> 1];
const medians = results.map((times) =>
  Object.keys(times[0]).map((action) => [action, median(times.map((time) => time[action]))]),
);
console.log(JSON.stringify(medians.map(Object.fromEntries)));
