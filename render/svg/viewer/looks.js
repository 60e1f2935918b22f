// How each function is named and coloured. Texts are decoded only when they are first shown.
import { decode } from "./block.js";

/** @typedef {import("./block.js").Cursor} Cursor */

const KIND_NAMES = ["", "inlined", "kernel", "JIT", "waker", "thread"];

/** @typedef {{ name: Uint8Array, nameNumber: number, module: string, kind: string }} Frame */

/** One function as it is drawn. A function has a second look for where it is inlined. */
export class Look {
  /**
   * @param {number} id
   * @param {Frame} frame
   * @param {Cursor} section
   */
  constructor(id, frame, section) {
    this.id = id;
    this.module = frame.module;
    this.kind = frame.kind;
    /** The look that stands for the function, whether inlined or not. @type {Look} */
    this.main = this;
    /** In a differential, the levels that lib/profile/noise.h describes. */
    this.noise = { self: 0, total: 0 };

    const label = section.bytes();
    this.colour = section.number();
    this.title = decode(section.bytes());
    this.link = decode(section.bytes());
    this.encodedForms = [label.length ? label : frame.name];
    for (let form; (form = section.bytes()).length;) this.encodedForms.push(form);
    /** @type {string[] | null} */
    this.decodedForms = null;
    this.identity = `${label.length ? decode(label) : frame.nameNumber} ${frame.module}`;
  }

  /** The whole label, then ever shorter ones. */
  get forms() {
    return (this.decodedForms ??= this.encodedForms.map(decode));
  }

  get label() {
    return this.forms[0];
  }

  /**
   * The longest form of at most so many characters, but never one without its class.
   * @param {number} most
   */
  shortenedTo(most) {
    const { forms } = this;
    return (
      forms.find((form, i) => form.length <= most || (i > 0 && i >= forms.length - 2)) ?? this.label
    );
  }

  get fill() {
    return `#${this.colour.toString(16).padStart(6, "0")}`;
  }
}

/** @param {(name: string) => Cursor} open */
function readFrames(open) {
  /** @type {Uint8Array[]} */
  const strings = [new Uint8Array()];
  for (const section = open("strings"); section.hasMore();) strings.push(section.bytes());
  const modules = [""];
  for (const section = open("modules"); section.hasMore(); section.skip(1))
    modules.push(decode(strings[section.number()]));

  /** @type {Frame[]} */
  const frames = [{ name: strings[0], nameNumber: 0, module: "", kind: "" }];
  for (const section = open("frames"); section.hasMore();) {
    const name = section.number();
    const module = section.number();
    section.skip(3); // file, line and thread
    const kind = section.number();
    section.skip(1); // flags
    frames.push({
      name: strings[name],
      nameNumber: name,
      module: modules[module],
      kind: KIND_NAMES[kind] ?? "",
    });
  }
  return frames;
}

/** @param {Look[]} looks */
function joinInlined(looks) {
  /** @type {Map<string, Look>} */
  const functions = new Map();
  for (const look of looks) {
    const key = look.kind === "kernel" || look.kind === "thread" ? look.kind : "";
    look.main = functions.get(key + look.identity) ?? look;
    functions.set(key + look.identity, look.main);
  }
}

/**
 * Returns the looks, of which the first is the root's, and the look of each saved frame.
 * @param {(name: string) => Cursor} open
 */
export function readLooks(open) {
  const frames = readFrames(open);
  const frameLooks = open("viewer.frame_looks");
  const lookOfFrame = Uint32Array.from(frames, () => frameLooks.number());
  /** @type {Frame[]} */
  const examples = [];
  frames.forEach((frame, number) => (examples[lookOfFrame[number]] ??= frame));

  const section = open("viewer.looks");
  const looks = Array.from(examples, (frame, id) => new Look(id, frame, section));
  joinInlined(looks);
  const levels = decode(open("viewer.noise").source).split(" ").map(Number);
  for (let id = 0; 2 * id + 1 < levels.length; id++)
    looks[id].noise = { self: levels[2 * id], total: levels[2 * id + 1] };
  return { looks, lookOfFrame };
}
