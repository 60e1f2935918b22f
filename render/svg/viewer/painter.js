// Drawing boxes on a canvas.

/** @typedef {import("./layout.js").Box} Box */
/** @typedef {import("./tree.js").Branch} Branch */

/**
 * What is to be drawn, and what stands out.
 * @typedef {object} Picture
 * @property {import("./tree.js").Tree} tree
 * @property {Branch} zoom
 * @property {import("./search.js").Search | null} search
 * @property {import("./looks.js").Look | null} spotlight A function whose boxes stand out.
 */

const LABEL_INSET = 3;
const FEWEST_CUT_CHARACTERS = 3;
const FADED = 0.38;

/**
 * How much a weight changed, or 0 if that is within its noise.
 * @param {number} was
 * @param {number} is
 * @param {number} level
 */
function changeBeyondNoise(was, is, level) {
  return (is - was) ** 2 > level * (was + is) ? is - was : 0;
}

export class Painter {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./profile.js").Profile} profile
   */
  constructor(canvas, profile) {
    this.canvas = canvas;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.profile = profile;
    this.settings = profile.settings;
    this.context.font = this.settings.font;
    const [narrow, wide] = ["i", "W"].map((letter) => this.context.measureText(letter).width);
    /** The width of every ASCII character, or 0 if the font's widths vary. */
    this.column = narrow === wide ? wide : 0;
    /** The page's text colour, which is readable on a faded box in either theme. */
    this.ink = "";
    this.pixel = 1;
  }

  /**
   * Clears the canvas and gives it this size.
   * @param {number} width
   * @param {number} height
   */
  begin(width, height) {
    const { canvas, context } = this;
    const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) {
      Object.assign(canvas, { width: across, height: down });
      Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    }
    this.pixel = 1 / devicePixelRatio;
    this.ink = getComputedStyle(canvas).color;
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, width + 1, height + 1);
    context.font = this.settings.font;
  }

  /** @param {string} text */
  widthOf(text) {
    return this.column && /^[ -~]*$/.test(text)
      ? text.length * this.column
      : this.context.measureText(text).width;
  }

  /**
   * The longest form that fits; or the shortest, cut; or nothing.
   * @param {string[]} forms
   * @param {number} room
   */
  fit(forms, room) {
    const whole = forms.find((form) => this.widthOf(form) <= room);
    if (whole !== undefined) return whole;
    const left = room - (this.column || this.widthOf("…"));
    const most = Math.floor(left / (this.column || this.settings.fontSize / 4));
    const characters = [...forms[forms.length - 1].slice(0, 2 * most)].slice(0, most);
    while (characters.length && this.widthOf(characters.join("")) > left) characters.pop();
    return characters.length >= FEWEST_CUT_CHARACTERS ? `${characters.join("")}…` : "";
  }

  /**
   * @param {Picture} picture
   * @param {Branch} branch
   */
  fillOf({ tree }, branch) {
    const { before, after } = this.profile;
    const { colouring, ramp } = this.settings;
    if (colouring === "name") return branch.look.fill;
    let place = branch.width / tree.root.width;
    if (before) {
      const [was, is] = [tree.total(branch, before), tree.total(branch, after)];
      place = (changeBeyondNoise(was, is, branch.look.noise.total) / Math.max(is, was) + 1) / 2;
    }
    return ramp[Math.round(place * (ramp.length - 1))];
  }

  /**
   * The left edge and width on whole pixels, less a seam if there is room for one.
   * @param {{ x: number, width: number }} box
   */
  snap({ x, width }) {
    const { pixel } = this;
    const left = Math.round(x / pixel) * pixel;
    const snapped = Math.round((x + width) / pixel) * pixel - left;
    return [left, snapped > 3 ? snapped - pixel : snapped];
  }

  /**
   * @param {Picture} picture
   * @param {Box} box
   * @param {Branch[]} crowd
   * @param {number} y
   */
  drawCrowd({ tree, search }, box, crowd, y) {
    const { context, settings } = this;
    const height = Math.max(settings.rowHeight - 1, 1);
    context.globalAlpha = search ? 0.08 : 0.16;
    context.fillStyle = this.ink;
    context.fillRect(box.x, y, box.width, height);
    if (!search) return;

    const scale =
      box.width /
      (crowd[crowd.length - 1].offset + crowd[crowd.length - 1].width - box.branch.offset);
    context.globalAlpha = 1;
    context.fillStyle = settings.searchColour;
    let drawnUntil = -1;
    for (const branch of crowd) {
      const x = box.x + (branch.offset - box.branch.offset) * scale;
      if (x < drawnUntil || !search.matchedIn(tree, branch)) continue;
      context.fillRect(Math.floor(x), y, 1, height);
      drawnUntil = Math.floor(x) + 1;
    }
  }

  /**
   * A bar along the lower edge, as long as the change in the function's own weight.
   * @param {Picture} picture
   * @param {Box} box
   * @param {number} y
   */
  drawSelfChange({ tree }, box, y) {
    const { before, after } = this.profile;
    if (!before) return;
    const [was, is] = [tree.self(box.branch, before) ?? 0, tree.self(box.branch, after) ?? 0];
    const change = changeBeyondNoise(was, is, box.branch.look.noise.self);
    const [x, width] = this.snap(box);
    const length = width * Math.min(Math.abs(change) / box.branch.width, 1);
    this.context.fillStyle = change < 0 ? this.settings.selfShrank : this.settings.selfGrew;
    this.context.fillRect(x + width - length, y + this.settings.rowHeight - 3, length, 2);
  }

  /**
   * @param {Picture} picture
   * @param {Box} box
   * @param {number} y
   */
  drawBox(picture, box, y) {
    if (box.crowd) return this.drawCrowd(picture, box, box.crowd, y);
    const { context, settings } = this;
    const { search, spotlight, zoom } = picture;
    const { look, depth } = box.branch;
    const matches = !spotlight && search?.matches[look.id];
    const isFaded = spotlight
      ? look.main !== spotlight
      : !matches && (search || depth < zoom.depth);
    const [x, snapped] = this.snap(box);
    const width = matches ? Math.max(snapped, 1) : snapped;
    const height = Math.max(settings.rowHeight - 1, 1);

    context.globalAlpha = isFaded ? FADED : 1;
    context.fillStyle = matches ? settings.searchColour : this.fillOf(picture, box.branch);
    if (width < 10) {
      context.fillRect(x, y, width, height);
    } else {
      context.beginPath();
      context.roundRect(x, y, width, height, 1.5);
      context.fill();
    }
    if (settings.strokeColour) this.outline(box, y, settings.strokeColour, 1);
    if (depth >= zoom.depth) this.drawSelfChange(picture, box, y);

    const room = width - LABEL_INSET - 1;
    if (room < settings.fontSize) return;
    context.globalAlpha = isFaded ? 0.85 : 1;
    context.fillStyle = isFaded ? this.ink : settings.labelColour;
    const baseline = Math.round(y + height / 2 + settings.fontSize * 0.35);
    context.fillText(this.fit(look.forms, room), x + LABEL_INSET, baseline);
  }

  /**
   * @param {Box} box
   * @param {number} y
   * @param {string} colour
   * @param {number} thickness
   */
  outline(box, y, colour, thickness) {
    const { context } = this;
    const [x, width] = this.snap(box);
    const inset = thickness / 2 - 1;
    context.strokeStyle = colour;
    context.lineWidth = thickness;
    context.beginPath();
    context.roundRect(
      x + inset,
      y + inset,
      width - 2 * inset,
      this.settings.rowHeight - 1 - 2 * inset,
      2,
    );
    context.stroke();
  }
}
