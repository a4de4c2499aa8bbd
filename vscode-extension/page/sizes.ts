// How much room text takes. The style sheet has the same font sizes.
import type { Item } from "./tree";

export const [PADDING, HEADER, LINE, CHEVRON] = [10, 26, 14, 14];

const ruler = document.createElement("canvas").getContext("2d")!;
const family = getComputedStyle(document.body).fontFamily;

export function widthOf(text: string, isTitle = false): number {
  ruler.font = `${isTitle ? "600 13px" : "11px"} ${family}`;
  return Math.ceil(ruler.measureText(text).width);
}

/** An op lists its lines under its title. Any other item has its one line beside it. */
export function sizeOf({ kind, title, lines, children }: Item): { width: number; height: number } {
  const [head, widths] = [widthOf(title, true), lines.map((line) => widthOf(line))];
  if (kind === "op") {
    return { width: Math.max(head, ...widths, 40) + 2 * PADDING, height: HEADER + lines.length * LINE + (lines.length && 3) };
  }
  const beside = widths[0] ? widths[0] + PADDING : 0;
  return { width: head + beside + 2 * PADDING + (children.length && CHEVRON), height: HEADER };
}
