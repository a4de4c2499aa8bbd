// Turns a drawing into an SVG file that needs neither the style sheet nor VS Code's theme.
import { svg } from "./dom";

const MARGIN = 16;
const OF_SHAPES = ["fill", "stroke", "stroke-width", "stroke-dasharray"];
const OF_TEXTS = ["fill", "font-size", "font-weight", "text-anchor"];

const swatch = document.createElement("canvas").getContext("2d", { willReadFrequently: true })!;
const plainColours = new Map([["none", "none"]]);

/** A mixed colour is spelled `color(srgb …)`, which few programs but browsers read. */
function plainColour(colour: string): string {
  if (!plainColours.has(colour)) {
    swatch.fillStyle = colour;
    swatch.clearRect(0, 0, 1, 1);
    swatch.fillRect(0, 0, 1, 1);
    plainColours.set(colour, `rgb(${swatch.getImageData(0, 0, 1, 1).data.slice(0, 3).join()})`);
  }
  return plainColours.get(colour)!;
}

/** The drawing is styled as it would be within `canvas`. */
export function pictureFile(drawing: SVGElement, size: { width: number; height: number }, canvas: SVGElement): string {
  for (const grip of drawing.querySelectorAll(".grip")) grip.remove();
  canvas.append(drawing);
  const looks = [...drawing.querySelectorAll("rect, path, circle, text")].map((element) => {
    const style = getComputedStyle(element);
    return [element, (element.tagName === "text" ? OF_TEXTS : OF_SHAPES).map((name) => [name, style.getPropertyValue(name)] as const)] as const;
  });
  drawing.remove();
  for (const [element, look] of looks) {
    for (const [name, value] of look) element.setAttribute(name, ["fill", "stroke"].includes(name) ? plainColour(value) : value);
  }
  for (const element of drawing.querySelectorAll("g")) {
    for (const name of element.getAttributeNames()) if (name !== "transform") element.removeAttribute(name);
  }
  const { backgroundColor, fontFamily } = getComputedStyle(document.body);
  const [x, y, width, height] = [-MARGIN, -MARGIN, Math.ceil(size.width) + 2 * MARGIN, Math.ceil(size.height) + 2 * MARGIN];
  const ground = svg("rect", { x, y, width, height, fill: plainColour(backgroundColor) });
  const frame = { width, height, viewBox: [x, y, width, height].join(" "), "font-family": fontFamily, "xml:space": "preserve" };
  return `${new XMLSerializer().serializeToString(svg("svg", frame, ground, drawing))}\n`;
}
