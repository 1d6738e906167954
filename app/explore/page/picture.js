// Shows the latest picture, moved by the gestures that have come since. A motion is a matrix over the screen, whose
// origin is the middle and whose unit is the height.
import { element, typed } from "./dom.js";

export const view = element("view");
export const canvas = typed("picture", HTMLCanvasElement);
let motion = new DOMMatrix();

function place() {
  const { a, b, c, d, e, f } = motion;
  canvas.style.transform = new DOMMatrix([a, b, c, d, e * view.clientHeight, f * view.clientHeight]).toString();
}

/** @param {DOMMatrix} more */
export function movePicture(more) {
  motion = more.multiply(motion);
  place();
}

/** @param {ImageBitmap} bitmap @param {DOMMatrix} since */
export function showPicture(bitmap, since) {
  canvas.width = bitmap.width;
  canvas.height = bitmap.height;
  canvas.style.aspectRatio = `${view.clientWidth} / ${view.clientHeight}`;
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
  bitmap.close();
  motion = since;
  place();
}

/**
 * Gives the view's size in the screen's own pixels, within the server's limits.
 * @param {import("./api.js").Description} limits
 */
export function pictureSize({ most_pixels, longest_side }) {
  const sides = [view.clientWidth, view.clientHeight].map((side) => Math.max(side, 1));
  const fitting = Math.min(Math.sqrt(most_pixels / (sides[0] * sides[1])), longest_side / Math.max(...sides));
  return sides.map((side) => Math.max(1, Math.floor(side * Math.min(devicePixelRatio, fitting)))).join("x");
}

/** @param {{clientX: number, clientY: number}} event */
export function pointOf({ clientX, clientY }) {
  return new DOMPoint((clientX - view.clientWidth / 2) / view.clientHeight, clientY / view.clientHeight - 0.5);
}
