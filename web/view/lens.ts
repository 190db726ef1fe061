// Between the world and the CSS pixels of a view, as it was last drawn.
import { Ray } from "@babylonjs/core/Culling/ray.core.js";
import { Matrix, Vector2, Vector3, Vector4 } from "@babylonjs/core/Maths/math.vector.js";

export class Lens {
  private readonly inverse: Matrix;

  constructor(
    private readonly viewProjection: Matrix,
    private readonly element: HTMLElement,
  ) {
    this.inverse = Matrix.Invert(viewProjection);
  }

  /** Null for a point behind the camera. */
  project(point: Vector3): Vector2 | null {
    const { x, y, w } = Vector4.TransformCoordinates(point, this.viewProjection);
    const { clientWidth, clientHeight } = this.element;
    return w > 0 ? new Vector2(((1 + x / w) * clientWidth) / 2, ((1 - y / w) * clientHeight) / 2) : null;
  }

  /** The length in the world of a pixel at `point`. */
  pixelAt(point: Vector3): number {
    const beside = Vector3.TransformCoordinates(point, this.viewProjection);
    beside.y += 2 / this.element.clientHeight;
    return Vector3.Distance(point, Vector3.TransformCoordinates(beside, this.inverse));
  }

  locate({ clientX, clientY }: MouseEvent): Vector2 {
    const { left, top } = this.element.getBoundingClientRect();
    return new Vector2(clientX - left, clientY - top);
  }

  rayThrough({ x, y }: Vector2): Ray {
    const { clientWidth, clientHeight } = this.element;
    const at = (depth: number) =>
      Vector3.TransformCoordinates(
        new Vector3((2 * x) / clientWidth - 1, 1 - (2 * y) / clientHeight, depth),
        this.inverse,
      );
    return new Ray(at(-1), at(0.9).subtract(at(-1)).normalize());
  }
}
