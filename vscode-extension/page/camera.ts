// Zoom and pan.
import type { Rect } from "./drawing";

const [SMALLEST, LARGEST, MARGIN, DRAG] = [0.002, 3, 16, 4];

/** The point of the graph that is in the middle of the screen, so that a resize keeps it there. */
export interface Aim {
  x: number;
  y: number;
  scale: number;
}

export class Camera {
  aim: Aim = { x: 0, y: 0, scale: 1 };
  /** Whether the pointer has moved the picture since it went down, so that letting go is no click. */
  hasDragged = false;

  constructor(
    private readonly screen: SVGSVGElement,
    private readonly world: SVGElement,
    private readonly onMove: () => void,
  ) {
    new ResizeObserver(() => this.move({})).observe(screen);
    screen.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    screen.addEventListener("pointerdown", (event) => this.drag(event));
  }

  move(aim: Partial<Aim>): void {
    const { x, y, scale } = (this.aim = { ...this.aim, ...aim });
    const { width, height } = this.screen.getBoundingClientRect();
    this.world.setAttribute("transform", `translate(${width / 2 - x * scale} ${height / 2 - y * scale}) scale(${scale})`);
    this.onMove();
  }

  /** By pixels of the screen. */
  pan(across: number, down: number): void {
    const { x, y, scale } = this.aim;
    this.move({ x: x + across / scale, y: y + down / scale });
  }

  /** The point at these pixels from the middle stays where it is. */
  zoom(factor: number, across = 0, down = 0): void {
    this.pan(across, down);
    this.move({ scale: Math.min(Math.max(this.aim.scale * factor, SMALLEST), LARGEST) });
    this.pan(-across, -down);
  }

  scaleToFit({ width, height }: { width: number; height: number }): number {
    const screen = this.screen.getBoundingClientRect();
    return Math.max(SMALLEST, Math.min(1.15, (screen.width - 2 * MARGIN) / width, (screen.height - 2 * MARGIN) / height));
  }

  /** What is too large for the scale is shown from its top left, where a group's title is. */
  centre(rect: Rect, scale: number): void {
    const screen = this.screen.getBoundingClientRect();
    const half = (length: number, pixels: number) => Math.min(length, (pixels - 2 * MARGIN) / scale) / 2;
    this.move({ x: rect.x + half(rect.width, screen.width), y: rect.y + half(rect.height, screen.height), scale });
  }

  /** Moves as little as it takes. Of what is too large, the top left is shown. */
  include(rect: Rect): void {
    const screen = this.screen.getBoundingClientRect();
    const nearest = (middle: number, start: number, length: number, pixels: number) => {
      const reach = (pixels / 2 - 2 * MARGIN) / this.aim.scale;
      return Math.min(Math.max(middle, start + length - reach), start + reach);
    };
    this.move({ x: nearest(this.aim.x, rect.x, rect.width, screen.width), y: nearest(this.aim.y, rect.y, rect.height, screen.height) });
  }

  private onWheel(event: WheelEvent): void {
    event.preventDefault();
    if (!event.ctrlKey && !event.metaKey) return this.pan(event.deltaX, event.deltaY);
    const { x, y, width, height } = this.screen.getBoundingClientRect();
    const step = Math.min(Math.max(-event.deltaY, -30), 30); // a wheel's notch is far more than a pinch
    this.zoom(Math.exp(step / 120), event.clientX - x - width / 2, event.clientY - y - height / 2);
  }

  private drag(start: PointerEvent): void {
    this.hasDragged = false;
    let last = start;
    const ended = new AbortController();
    const onMove = (event: PointerEvent) => {
      if (!event.buttons) return ended.abort();
      this.hasDragged ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > DRAG;
      if (!this.hasDragged) return;
      this.pan(last.clientX - event.clientX, last.clientY - event.clientY);
      last = event;
    };
    addEventListener("pointermove", onMove, { signal: ended.signal });
    addEventListener("pointerup", () => ended.abort(), { signal: ended.signal });
  }
}
