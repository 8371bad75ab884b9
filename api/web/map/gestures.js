// Turns the mouse, the wheel and fingers into panning, zooming, pointing and picking.

/** @import { Point } from "./pen.js" */

/** A press that moves no further than this is a click. */
const CLICK_PIXELS = 4;
const PIXELS_PER_WHEEL_LINE = 30;

/**
 * @typedef {object} Gestures
 * @property {(dx: number, dy: number) => void} pan
 * @property {(factor: number, still: Point) => void} zoom
 * @property {(at: Point | null) => void} point
 * @property {(at: Point) => void} pick
 */

/**
 * @param {HTMLElement} surface
 * @param {Gestures} gestures
 */
export function watchGestures(surface, gestures) {
  /** @type {Map<number, Point>} */
  const pressed = new Map();
  let travelled = 0;
  const position = (/** @type {MouseEvent} */ event) => ({ x: event.offsetX, y: event.offsetY });

  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    if (pressed.size === 0) travelled = 0;
    pressed.set(event.pointerId, position(event));
    surface.setPointerCapture(event.pointerId);
  });
  surface.addEventListener("pointermove", (event) => {
    const [was, now] = [pressed.get(event.pointerId), position(event)];
    if (!was) return gestures.point(now);
    pressed.set(event.pointerId, now);
    travelled += Math.hypot(now.x - was.x, now.y - was.y);
    if (travelled <= CLICK_PIXELS) return undefined;
    gestures.point(null);
    const other = [...pressed.values()].find((point) => point !== now);
    if (!other) return gestures.pan(now.x - was.x, now.y - was.y);
    const reach = (/** @type {Point} */ { x, y }) => Math.hypot(x - other.x, y - other.y) || 1;
    return gestures.zoom(reach(now) / reach(was), other);
  });
  surface.addEventListener("pointerup", (event) => {
    if (pressed.delete(event.pointerId) && travelled <= CLICK_PIXELS)
      gestures.pick(position(event));
  });
  surface.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  surface.addEventListener("pointerleave", () => gestures.point(null));
  surface.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === 0 ? 1 : PIXELS_PER_WHEEL_LINE);
      // Browsers report a pinch on a touchpad as a slow wheel with the control key.
      gestures.zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), position(event));
    },
    { passive: false },
  );
}
