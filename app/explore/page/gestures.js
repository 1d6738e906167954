// Turns the wheel, drags, pinches, clicks and keys into changes of the view.
import { element } from "./dom.js";
import { pointOf, view } from "./picture.js";

/** @typedef {import("./explorer.js").Explorer} Explorer */

const middle = new DOMPoint();

/**
 * Takes one point of the screen to another, and magnifies and turns the picture about it.
 * @param {DOMPoint} from @param {DOMPoint} to @param {number} [scale] @param {number} [degrees]
 */
function motionOf(from, to, scale = 1, degrees = 0) {
  return new DOMMatrix().translate(to.x, to.y).rotate(degrees).scale(scale).translate(-from.x, -from.y);
}

/** Gives a function that names the same gesture until there has been a pause. */
function bursts() {
  let gesture = {};
  let last = -Infinity;
  return () => {
    if (performance.now() - last > 350) gesture = {};
    last = performance.now();
    return gesture;
  };
}

/** @param {Explorer} explorer @param {string} kind @param {DOMPoint} point */
function go(explorer, kind, { x, y }) {
  explorer.add({ call: "go", gesture: {}, head: { kind, x, y } });
}

/** @param {Explorer} explorer */
function listenToWheel(explorer) {
  const gesture = bursts();
  const onWheel = (/** @type {WheelEvent} */ event) => {
    event.preventDefault();
    view.focus();
    // A notch is about 100 pixels or 3 lines. A touchpad's pinch comes as small steps with Ctrl held.
    const pixels = event.deltaY * [1, 33, 400][event.deltaMode] * (event.ctrlKey ? 2 : 1);
    const point = pointOf(event);
    explorer.move(motionOf(point, point, 2 ** -Math.max(-16, Math.min(pixels / 100, 16))), gesture());
  };
  view.addEventListener("wheel", onWheel, { passive: false });
}

/** @param {DOMPoint[]} before @param {DOMPoint[]} after */
function motionOfFingers([a, b], [c, d]) {
  if (!b) return motionOf(a, c);
  const scale = Math.hypot(d.x - c.x, d.y - c.y) / Math.hypot(b.x - a.x, b.y - a.y);
  const turn = Math.atan2(d.y - c.y, d.x - c.x) - Math.atan2(b.y - a.y, b.x - a.x);
  return scale > 0 && scale < Infinity ? motionOf(a, c, scale, (turn * 180) / Math.PI) : new DOMMatrix();
}

/** @param {Explorer} explorer */
function listenToPointers(explorer) {
  /** @type {Map<number, DOMPoint>} */
  const fingers = new Map();
  let gesture = {};
  let hasMoved = false;
  view.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    if (fingers.size === 0) gesture = {};
    hasMoved = fingers.size > 0;
    fingers.set(event.pointerId, pointOf(event));
    view.setPointerCapture(event.pointerId);
  });
  view.addEventListener("pointermove", (event) => {
    const [from, to] = [fingers.get(event.pointerId), pointOf(event)];
    if (!from || (!hasMoved && Math.hypot(to.x - from.x, to.y - from.y) * view.clientHeight < 4)) return;
    hasMoved = true;
    view.classList.add("dragging");
    const before = [...fingers.values()];
    explorer.move(motionOfFingers(before, [...fingers.set(event.pointerId, to).values()]), gesture);
  });
  view.addEventListener("lostpointercapture", (event) => {
    fingers.delete(event.pointerId);
    view.classList.toggle("dragging", fingers.size > 0);
  });
  view.addEventListener("click", (event) => {
    if (hasMoved) return;
    const tool = element("tools").querySelector(":checked")?.getAttribute("value") ?? "center";
    // The first click of a double click has centered the place already.
    if (tool === "center") explorer.move(event.detail > 1 ? motionOf(middle, middle, 4) : motionOf(pointOf(event), middle), gesture);
    else if (event.detail <= 1) go(explorer, tool, pointOf(event));
  });
}

/** @param {Explorer} explorer */
function listenToKeys(explorer) {
  let pointer = middle;
  view.addEventListener("pointermove", (event) => (pointer = pointOf(event)));
  view.addEventListener("pointerleave", () => (pointer = middle));
  /** @type {Record<string, DOMMatrix | undefined>} */
  const motions = {
    arrowleft: motionOf(new DOMPoint(-0.1, 0), middle),
    arrowright: motionOf(new DOMPoint(0.1, 0), middle),
    arrowup: motionOf(new DOMPoint(0, -0.1), middle),
    arrowdown: motionOf(new DOMPoint(0, 0.1), middle),
    "+": motionOf(middle, middle, 2),
    "=": motionOf(middle, middle, 2),
    "-": motionOf(middle, middle, 0.5),
    q: motionOf(middle, middle, 1, -5),
    e: motionOf(middle, middle, 1, 5),
  };
  /** @type {Record<string, string | undefined>} */
  const kinds = { m: "minibrot", d: "doubling", j: "julia" };
  /** @type {Record<string, string | undefined>} */
  const buttons = { h: "whole", u: "unskew", p: "toggle", k: "keep" };
  const gesture = bursts();
  addEventListener("keydown", (event) => {
    const takesKey = event.key.startsWith("Arrow") ? "#panel :is(input, select)" : "#panel :is([type=text], select)";
    const isTyping = event.target instanceof Element && event.target.matches(takesKey);
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    const [motion, kind, button] = [motions[key], kinds[key], buttons[key]];
    if (motion) explorer.move(motion, gesture());
    else if (kind) go(explorer, kind, pointer);
    else if (button) element(button).click();
    else return;
    event.preventDefault();
  });
}

/** @param {Explorer} explorer */
export function listenToGestures(explorer) {
  listenToWheel(explorer);
  listenToPointers(explorer);
  listenToKeys(explorer);
}
