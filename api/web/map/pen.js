// Drawing on the map's canvas, in the window's pixels and the style sheet's colours.

import { MARKS } from "../ui/marks.js";

/** @import { Mark } from "../ui/marks.js" */
/** @import { Box } from "./layout.js" */

/** @typedef {{x: number, y: number}} Point */

/** Good for one picture: it remembers the colours of the theme. */
export class Pen {
  /** @type {Map<string, string>} */
  #colours = new Map();
  #style;
  #fontSize = 0;

  /** @param {CanvasRenderingContext2D} context */
  constructor(context) {
    this.context = context;
    this.#style = getComputedStyle(context.canvas);
    context.textBaseline = "middle";
    context.lineJoin = "round";
  }

  /** @param {string} name Of a custom property, without its dashes. */
  colour(name) {
    const colour = this.#colours.get(name) ?? this.#style.getPropertyValue(`--${name}`);
    this.#colours.set(name, colour);
    return colour;
  }

  /**
   * Strokes the current path.
   * @param {string} colour
   * @param {number} width
   * @param {number[]} [dashes]
   */
  stroke(colour, width, dashes = []) {
    this.context.strokeStyle = this.colour(colour);
    this.context.lineWidth = width;
    this.context.setLineDash(dashes);
    this.context.stroke();
  }

  /** @param {string} colour */
  fill(colour) {
    this.context.fillStyle = this.colour(colour);
    this.context.fill();
  }

  /**
   * Starts a path on whole pixels, so that a thin outline is sharp.
   * @param {Box} box
   * @param {number} radius
   */
  rectangle({ x, y, w, h }, radius) {
    this.context.beginPath();
    this.context.roundRect(
      Math.round(x) + 0.5,
      Math.round(y) + 0.5,
      Math.max(1, Math.round(w) - 1),
      Math.max(1, Math.round(h) - 1),
      radius,
    );
  }

  /**
   * @param {string} text
   * @param {number} size
   */
  measure(text, size) {
    if (size !== this.#fontSize) this.context.font = `${size}px ${this.#style.fontFamily}`;
    this.#fontSize = size;
    return this.context.measureText(text).width;
  }

  /**
   * @param {string} text
   * @param {Point} middle
   * @param {{size: number, colour: string, backing?: string}} look
   */
  text(text, { x, y }, { size, colour, backing }) {
    const width = this.measure(text, size);
    if (backing) {
      this.rectangle({ x: x - width / 2 - 6, y: y - size * 0.8, w: width + 12, h: size * 1.6 }, 4);
      this.fill(backing);
    }
    this.context.fillStyle = this.colour(colour);
    this.context.fillText(text, x - width / 2, y + 0.5);
  }

  /**
   * @param {Mark} mark
   * @param {Point} middle
   * @param {number} size
   */
  badge(mark, { x, y }, size) {
    const { context } = this;
    const shape = new Path2D(MARKS[mark].shape);
    context.save();
    context.translate(x - size / 2, y - size / 2);
    context.scale(size / 16, size / 16);
    context.setLineDash([]);
    context.lineCap = "round";
    context.strokeStyle = this.colour("canvas");
    context.lineWidth = 3;
    context.stroke(shape);
    context.fillStyle = this.colour(mark);
    context.fill(shape);
    context.strokeStyle = this.colour(mark === "warning" ? "on-warning" : "on-mark");
    context.lineWidth = 1.8;
    context.stroke(new Path2D(MARKS[mark].glyph));
    context.restore();
  }
}
