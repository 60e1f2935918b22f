// Drawing graphs with the built commands, and using them in Chromium as a person would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launchChromium } from "./chromium.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const FOLDER = mkdtempSync(join(tmpdir(), "cflame-browser-"));
const BUILD = process.env.CFLAME_BUILD ?? join(ROOT, "build");

const browser = await launchChromium();
after(async () => {
  await browser.close();
  rmSync(FOLDER, { recursive: true });
});

/** Runs cflame-render on `input`, writing the file `name` in FOLDER. */
export function draw(name, input, ...options) {
  const command = join(BUILD, "bin", "cflame-render");
  execFileSync(command, [...options, "-o", name], { input, cwd: FOLDER });
  return name;
}

/** Runs cflame-diff on files in FOLDER, writing the file `name` there. */
export function compare(name, ...words) {
  execFileSync(join(BUILD, "bin", "cflame-diff"), [...words, "-o", name], { cwd: FOLDER });
}

// Starting a page takes longer than most tests, so those that need no settings share one.
const viewport = { width: 1366, height: 650 };
const sharedPage = await browser.newPage({ viewport });
let visits = 0;

/** Opens a file in FOLDER. The test fails if the page reports an error or uses the network. */
export async function visit(test, name, { hash = "", expectedError, ...options } = {}) {
  const isShared = Object.keys(options).length === 0;
  const page = isShared ? sharedPage : await browser.newPage({ viewport, ...options });
  const troubles = [];
  const listeners = Object.entries({
    pageerror: (error) => troubles.push(error.stack),
    console: (message) => message.type() === "error" && troubles.push(message.text()),
    request: (request) => /^(file|data):/.test(request.url()) || troubles.push(request.url()),
  });
  for (const listener of listeners) page.on(...listener);
  test.after(async () => {
    await page.mouse.move(0, 0);
    await (isShared ? page.setViewportSize(viewport) : page.close());
    for (const listener of listeners) page.off(...listener);
    assert.deepEqual(
      troubles.map((trouble) => expectedError?.test(trouble) || trouble),
      expectedError ? [true] : [],
    );
  });
  // A URL that differed from the last only in its hash would not be loaded afresh.
  await page.goto(`${pathToFileURL(join(FOLDER, name))}?${++visits}${hash}`);
  return page;
}

/** One viewer, in a page or in a frame of it. */
export class Viewer {
  static async in(frame, index = 0) {
    await frame.waitForFunction((i) => document.querySelectorAll("svg")[i]?.cflame, index);
    return Object.assign(new Viewer(), { frame, index, page: frame.page() });
  }

  static async open(test, name, options) {
    return Viewer.in((await visit(test, name, options)).mainFrame());
  }

  find(selector) {
    return this.frame.locator("svg").nth(this.index).locator(selector);
  }

  text(selector) {
    return this.find(selector).textContent();
  }

  searchText() {
    return this.find("input").evaluate((input) => input.value);
  }

  boxes() {
    return this.frame.evaluate(
      (i) => document.querySelectorAll("svg")[i].cflame.boxes(),
      this.index,
    );
  }

  async box(name) {
    const box = (await this.boxes()).find((each) => each.name === name);
    assert.ok(box, `${name} is on the screen`);
    return box;
  }

  /** The names at one depth, from left to right. */
  async level(depth) {
    return (await this.boxes()).filter((box) => box.depth === depth).map((box) => box.name);
  }

  async hover(name) {
    const { x, y, width, height } = await this.box(name);
    const holder = this.frame.parentFrame() && (await this.frame.frameElement());
    const origin = holder ? await holder.boundingBox() : { x: 0, y: 0 };
    await this.page.mouse.move(origin.x + x + width / 2, origin.y + y + height / 2);
  }

  async click(name) {
    await this.hover(name);
    await this.page.mouse.down();
    await this.page.mouse.up();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** The colour on the screen near a box's right edge, `down` pixels below its top. */
  async colourOf(name, down = 4) {
    const { x, y, width } = await this.box(name);
    return this.find("canvas:visible").evaluate(
      (canvas, [across, top]) => {
        const { left, top: canvasTop } = canvas.getBoundingClientRect();
        return [...canvas.getContext("2d").getImageData(across - left, top - canvasTop, 1, 1).data];
      },
      [x + width - 5, y + down],
    );
  }

  /** Waits until the details name this function. */
  async expectSubject(name) {
    await this.find(".name b").getByText(name, { exact: true }).waitFor({ timeout: 20_000 });
  }

  async rows() {
    const rows = await this.find("tbody tr").all();
    const cells = await Promise.all(rows.map((row) => row.locator("td").allTextContents()));
    return cells.map((texts) => texts.join(" ").trim());
  }
}
