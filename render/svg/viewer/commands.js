// Everything that the user can do. The buttons, the keys and the help are all made from this list.

/** @typedef {import("./viewer.js").Viewer} Viewer */

/**
 * @typedef {object} Command
 * @property {string} label On its button.
 * @property {string} help
 * @property {string[]} keys As in KeyboardEvent.key. The first is the one that help shows.
 * @property {(viewer: Viewer) => void} run
 * @property {(viewer: Viewer) => boolean} [isOn] For a switch.
 * @property {(viewer: Viewer) => boolean} [isUsable] At this moment.
 * @property {(viewer: Viewer) => boolean} [applies] To this profile.
 */

/**
 * @param {"matchCase" | "bottomUp" | "icicle" | "widestFirst" | "table"} field
 * @param {Partial<import("./trail.js").State>} [alsoChanged]
 * @returns {Pick<Command, "run" | "isOn">}
 */
function toggling(field, alsoChanged) {
  return {
    run: ({ trail }) =>
      trail.change({ [field]: !trail.state[field], ...alsoChanged }, !!alsoChanged),
    isOn: ({ trail }) => trail.state[field],
  };
}

/**
 * @param {string} label
 * @param {string} key
 * @param {string} help
 * @returns {Command}
 */
function choosingSide(label, key, help) {
  const side = label.toLowerCase();
  return {
    label,
    help,
    keys: [key],
    run: ({ trail }) => trail.change({ side }, false),
    isOn: ({ trail }) => trail.state.side === side,
    applies: ({ profile }) => profile.before !== null,
  };
}

const isOnWholeGraph = (/** @type {Viewer} */ viewer) => !viewer.focus;
const hasMatches = (/** @type {Viewer} */ viewer) => viewer.matched() > 0;

/** @satisfies {Record<string, Command>} */
export const COMMANDS = {
  zoomIn: {
    label: "Zoom",
    help: "Zoom to the selected box, as a click does",
    keys: ["Enter"],
    run: (viewer) => viewer.onChoose(viewer.graph, viewer.subject()),
  },
  zoomOut: {
    label: "Zoom out",
    help: "Zoom out by one level",
    keys: ["-", "Backspace"],
    run: (viewer) => viewer.zoomOut(),
  },
  reset: {
    label: "Reset",
    help: "Show the whole graph",
    keys: ["0"],
    run: (viewer) => viewer.reset(),
    isUsable: (viewer) => viewer.graph.picture.zoom.look.id !== 0,
  },
  back: {
    label: "←",
    help: "Go back",
    keys: ["["],
    run: ({ trail }) => trail.go(-1),
    isUsable: ({ trail }) => trail.canGo(-1),
  },
  forward: {
    label: "→",
    help: "Go forward",
    keys: ["]"],
    run: ({ trail }) => trail.go(1),
    isUsable: ({ trail }) => trail.canGo(1),
  },
  search: {
    label: "Search",
    help: "Search with a regular expression",
    keys: ["/", "F3"],
    run: ({ controls }) => controls.focusSearch(),
  },
  next: {
    label: "›",
    help: "Next match, widest first",
    keys: ["n"],
    run: (viewer) => viewer.visitMatch(1),
    isUsable: hasMatches,
  },
  previous: {
    label: "‹",
    help: "Previous match",
    keys: ["N"],
    run: (viewer) => viewer.visitMatch(-1),
    isUsable: hasMatches,
  },
  matchCase: { label: "Aa", help: "Match case", keys: ["a"], ...toggling("matchCase") },
  calls: {
    label: "Callers and callees",
    help: "Show the selected function's callers and callees",
    keys: ["c"],
    run: (viewer) => viewer.showCalls(viewer.subject().look),
    isUsable: (viewer) =>
      ![viewer.profile.looks[0], viewer.focus].includes(viewer.subject().look.main),
  },
  copy: {
    label: "Copy name",
    help: "Copy the selected name",
    keys: ["y"],
    run: (viewer) => viewer.controls.copy(viewer.subject().look.label),
  },
  table: { label: "Functions", help: "List the top functions", keys: ["t"], ...toggling("table") },
  bottomUp: {
    label: "Bottom-up",
    help: "Start from where time is spent, and show its callers",
    keys: ["b"],
    ...toggling("bottomUp", { zoom: "", at: "" }),
    isOn: ({ trail, profile }) => trail.state.bottomUp !== profile.settings.reversed,
    isUsable: isOnWholeGraph,
  },
  icicle: {
    label: "Icicle",
    help: "Put the root at the top",
    keys: ["i"],
    ...toggling("icicle"),
    isUsable: isOnWholeGraph,
  },
  widestFirst: {
    label: "Widest first",
    help: "Order boxes by width",
    keys: ["w"],
    ...toggling("widestFirst"),
    isUsable: (viewer) => !viewer.isChart(),
  },
  before: choosingSide("Before", "1", "Take widths from the first profile"),
  after: choosingSide("After", "2", "Take widths from the second profile"),
  difference: choosingSide("Difference", "3", "Show both, with what was removed"),
  theme: {
    label: "◐",
    help: "Switch between light and dark",
    keys: ["d"],
    run: (viewer) => viewer.trail.change({ theme: viewer.isDark() ? "light" : "dark" }, false),
    applies: ({ profile }) => !profile.settings.background && !profile.settings.textColour,
  },
  escape: {
    label: "Close",
    help: "Close this help, end the search, or show the whole graph",
    keys: ["Escape"],
    run: (viewer) => viewer.escape(),
  },
  help: {
    label: "?",
    help: "Show or hide this help",
    keys: ["?"],
    run: ({ controls }) => (controls.help.hidden = !controls.help.hidden),
  },
};
