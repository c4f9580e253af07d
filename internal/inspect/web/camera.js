/** How far a pointer may move, in pixels, and still click. */
const SLOP = 4;

/** Camera maps a plane of the world to a canvas, and pans and zooms with the pointer. Up is the second axis. */
export class Camera {
  x = 0;
  y = 0;
  /** Pixels to a unit. */
  scale = 1;
  /** Whether the user has taken over from {@link fit}. */
  steered = false;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} onMove
   * @param {(x: number, y: number) => void} onClick In pixels.
   */
  constructor(canvas, onMove, onClick) {
    this.canvas = canvas;
    let travel = 0;
    /** @type {(dx: number, dy: number) => void} */
    const pan = (dx, dy) => {
      this.x -= dx / this.scale;
      this.y += dy / this.scale;
      this.steered = true;
      onMove();
    };
    canvas.onpointerdown = (event) => {
      travel = 0;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      travel += Math.hypot(event.movementX, event.movementY);
      if (travel > SLOP) pan(event.movementX, event.movementY);
    };
    canvas.onclick = (event) => travel <= SLOP && onClick(event.offsetX, event.offsetY);
    canvas.onwheel = (event) => {
      event.preventDefault();
      const scale = Math.min(Math.max(this.scale * Math.exp(-event.deltaY / 500), 1e-4), 1e4);
      const growth = scale / this.scale - 1;
      this.scale = scale;
      // The point under the pointer stays there.
      pan(
        (canvas.clientWidth / 2 - event.offsetX) * growth,
        (canvas.clientHeight / 2 - event.offsetY) * growth,
      );
    };
  }

  /** Frames a rectangle of the world. @param {{left: number, right: number, bottom: number, top: number}} bounds */
  fit({ left, right, bottom, top }) {
    const { clientWidth, clientHeight } = this.canvas;
    this.x = (left + right) / 2;
    this.y = (bottom + top) / 2;
    this.scale =
      0.92 * Math.min(clientWidth / Math.max(right - left, 10), clientHeight / Math.max(top - bottom, 10));
  }

  /** @type {(x: number, y: number) => [number, number]} */
  toPixels = (x, y) => [
    this.canvas.width / devicePixelRatio / 2 + (x - this.x) * this.scale,
    this.canvas.height / devicePixelRatio / 2 - (y - this.y) * this.scale,
  ];
}
