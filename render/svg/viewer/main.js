// Putting the viewer in the place of the still picture: on its own, in an <object>, or in a page.
import { unpack } from "./block.js";
import { element } from "./dom.js";
import { Profile } from "./profile.js";
import { Viewer } from "./viewer.js";

const SVG = "http://www.w3.org/2000/svg";
/** The toolbar and the details need room that the still picture does not. In pixels. */
const LEAST_HEIGHT = 420;
const MOST_HEIGHT_IN_PAGE = 800;

/**
 * @param {SVGSVGElement} svg
 * @param {boolean} fillsWindow
 */
function takeRoom(svg, fillsWindow) {
  // Whatever embeds the picture takes its size from the attributes, so they stay in pixels.
  const height = Number(svg.getAttribute("height")) + 80;
  svg.setAttribute("height", `${Math.min(Math.max(height, LEAST_HEIGHT), MOST_HEIGHT_IN_PAGE)}`);
  svg.removeAttribute("viewBox");
  const frame = document.createElementNS(SVG, "foreignObject");
  frame.style.width = fillsWindow ? "100vw" : "100%";
  frame.style.height = fillsWindow ? "100vh" : "100%";
  if (fillsWindow) svg.style.cssText = "position:fixed;inset:0;width:100%;height:100%";
  return svg.appendChild(frame);
}

/**
 * @param {SVGSVGElement} svg
 * @param {Profile} profile
 */
function mount(svg, profile) {
  const page = document.documentElement;
  const fillsWindow = svg.parentNode === document || page.classList.contains("cflame-page");
  const viewer = new Viewer(profile, fillsWindow && window.top === window);
  const { background, textColour, title } = profile.settings;
  viewer.element.style.setProperty("--paper", background);
  viewer.element.style.setProperty("--ink", textColour);

  // A shadow tree keeps the page's styles and ids, and other graphs', apart from the viewer's.
  const host = element("div");
  host.style.height = "100%";
  host.attachShadow({ mode: "open" }).append(element("style", {}, STYLE_SHEET), viewer.element);
  takeRoom(svg, fillsWindow).append(host);
  if (svg.parentNode === document) document.title = title;

  /** @type {GlobalEventHandlers} */
  const keyboard = fillsWindow ? window : viewer.element;
  keyboard.addEventListener("keydown", (event) => viewer.controls.onKey(event));
  viewer.update();
  const graphs = [viewer.callers, viewer.graph];
  const boxes = () => graphs.flatMap((graph) => (graph.element.hidden ? [] : graph.describe()));
  Object.assign(svg, { cflame: { boxes } });
  svg.dispatchEvent(new Event("cflame-ready", { bubbles: true }));
}

/** @param {SVGSVGElement} svg */
async function start(svg) {
  const hiding = document.createElementNS(SVG, "style");
  hiding.textContent = ".cflame.started>.still{display:none}";
  svg.append(hiding);
  svg.classList.add("started");
  try {
    const metadata = svg.querySelector(".cflame-profile");
    if (!metadata) throw new Error("it has been removed");
    const profile = new Profile(await unpack(metadata));
    if (profile.either.total[0] > 0) return mount(svg, profile);
  } catch (error) {
    console.error("cflame: showing the still picture, since the saved profile is unusable:", error);
  }
  svg.classList.remove("started");
}

const picture = document.currentScript?.closest("svg");
if (picture) start(picture);
