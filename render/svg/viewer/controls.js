// The header, the toolbar, the help and the keyboard.
import { formatShare } from "./amounts.js";
import { COMMANDS } from "./commands.js";
import { element, swatch } from "./dom.js";

/** @typedef {import("./commands.js").Command} Command */
/** @typedef {keyof typeof COMMANDS} CommandName */

/** @type {Record<string, [across: number, up: number]>} */
const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
  h: [-1, 0],
  l: [1, 0],
  k: [0, 1],
  j: [0, -1],
};

/** @param {import("./settings.js").Settings} settings */
function makeHeader({ title, subtitle, summary, warnings, legend }) {
  const items = legend.map((item) => element("li", {}, swatch(item.swatch), item.meaning));
  return element(
    "header",
    {},
    element("h1", { title }, title),
    element("span", {}, subtitle),
    element("span", { class: "faint summary" }, summary),
    element("span", { class: "alarm" }, warnings),
    element("ul", { class: "faint", "aria-label": "Legend" }, ...items),
  );
}

export class Controls {
  /** @param {import("./viewer.js").Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    /** @type {Command[]} */
    this.commands = Object.values(COMMANDS);
    this.commands = this.commands.filter((command) => command.applies?.(viewer) ?? true);
    /** @type {Map<Command, HTMLButtonElement>} */
    this.buttons = new Map();

    this.input = element("input", {
      type: "search",
      placeholder: "Search (regex)",
      "aria-label": "Search",
      spellcheck: "false",
    });
    this.input.addEventListener("input", () =>
      viewer.trail.change({ search: this.input.value }, false),
    );
    this.matched = element("output");
    this.header = makeHeader(viewer.profile.settings);
    this.toolbar = element(
      "nav",
      {},
      this.group("back", "forward", "reset"),
      this.group("before", "after", "difference"),
      this.group("bottomUp", "icicle", "widestFirst"),
      this.group("table"),
      this.matched,
      this.group(this.input, "matchCase", "previous", "next"),
      this.group("theme", "help"),
    );
    this.help = this.makeHelp();
  }

  /** @param {CommandName} name */
  button(name) {
    const command = COMMANDS[name];
    const title = `${command.help} (${command.keys[0]})`;
    const button = element("button", { id: name, title }, command.label);
    if (command.label.length <= 2) button.setAttribute("aria-label", command.help);
    // A click must not take the focus, or Enter would press the button again instead of zooming.
    button.addEventListener("mousedown", (event) => event.preventDefault());
    button.addEventListener("click", () => command.run(this.viewer));
    this.buttons.set(command, button);
    return button;
  }

  /** @param {(CommandName | HTMLElement)[]} members */
  group(...members) {
    const made = members.flatMap((member) => {
      if (typeof member !== "string") return member;
      return this.commands.includes(COMMANDS[member]) ? this.button(member) : [];
    });
    return element("div", { class: "group" }, ...made);
  }

  makeHelp() {
    const lines = [{ keys: ["← ↑ → ↓"], help: "Select a neighbouring box" }, ...this.commands];
    const list = lines.flatMap(({ keys, help }) => [
      element("dt", {}, element("kbd", {}, keys[0])),
      element("dd", {}, help),
    ]);
    const about =
      "Each box is a function, as wide as its share of the samples. " +
      "Faint runs are boxes too narrow to draw: zoom in to see them.";
    const card = element(
      "div",
      { role: "dialog", "aria-label": "Help" },
      element("p", {}, about),
      element("dl", {}, ...list),
      element("p", { class: "faint" }, this.viewer.profile.settings.notes),
    );
    const help = element("div", { class: "help", hidden: "" }, card);
    help.addEventListener("click", (event) => (help.hidden = event.target === help));
    return help;
  }

  focusSearch() {
    this.input.focus();
    this.input.select();
  }

  /** @param {string} text */
  async copy(text) {
    const button = this.buttons.get(COMMANDS.copy);
    if (!button) return;
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = COMMANDS.copy.label), 1000);
    } catch {
      // Browsers keep the clipboard from pages served over plain HTTP.
      prompt("Copy this name:", text);
    }
  }

  /** Brings the buttons up to date. */
  refreshButtons() {
    for (const [command, button] of this.buttons) {
      button.disabled = !(command.isUsable?.(this.viewer) ?? true);
      if (command.isOn) button.setAttribute("aria-pressed", String(command.isOn(this.viewer)));
    }
  }

  refreshSearch() {
    const { trail, search, graph, focus } = this.viewer;
    const { zoom } = graph.picture;
    const matched = this.viewer.matched();
    const scope = focus ? "function" : zoom.parent ? "zoom" : "all";
    const share = matched ? `${formatShare(matched, zoom.width)} of ${scope} matched` : "No match";
    this.matched.textContent = search ? share + (search.isLiteral ? " (as plain text)" : "") : "";
    if (this.input.value !== trail.state.search) this.input.value = trail.state.search;
  }

  /**
   * Returns what a key does, if anything.
   * @param {KeyboardEvent} event
   * @returns {(() => void) | undefined}
   */
  actionOf(event) {
    const { viewer } = this;
    const { key } = event;
    const [target] = event.composedPath();
    if (event.isComposing) return undefined;
    if ((event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph"))
      return key === "f" && !event.altKey ? () => this.focusSearch() : undefined;
    if (target === this.input && key === "Enter")
      return () => viewer.visitMatch(event.shiftKey ? -1 : 1);
    if (target === this.input && key !== "Escape") return undefined;
    if (key === "Enter" && target instanceof HTMLElement && target.matches("button, a"))
      return undefined;
    if (Object.hasOwn(ARROWS, key)) return () => viewer.moveSelection(...ARROWS[key]);
    const command = this.commands.find(({ keys }) => keys.includes(key));
    return command && (command.isUsable?.(viewer) ?? true) ? () => command.run(viewer) : undefined;
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const action = this.actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  }
}
