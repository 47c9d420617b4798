'use strict';

const FOCAL_LENGTH = 2.6;  // In halves of the picture's shorter side.
const MARGIN = 1.05;

/** Orbits the middle of a box, or of the bodies. */
class Camera {
  /** @param {Scene} scene */
  constructor(scene) {
    const [x, y, z] = scene.gravity.map(Math.abs);
    // The axes that are right, up and toward the viewer before any orbit.
    this.axes = z > Math.max(x, y) ? [AXES[0], AXES[2], [0, -1, 0]] : AXES;
    this.middle = mixed(scene.min, scene.max, 0.5);
    this.half = subtract(scene.max, this.middle);
    this.follows = scene.follows;
    this.yaw = 0;
    this.pitch = 0;
    this.zoom = 1;
    this.shift = ORIGIN;
    this.reset();
    this.homeBasis = this.basis();

    // As of the last `aim`.
    this.target = this.middle;
    this.distance = 1;
    this.lens = [1, 1];
  }

  reset() {
    this.yaw = 0.45;
    this.pitch = 0.35;
    this.zoom = 1;
    this.shift = ORIGIN;
  }

  /** Right, up and backward, in the world. */
  basis() {
    const [right, up, back] = this.axes;
    const level = add(scaled(right, Math.sin(this.yaw)), scaled(back, Math.cos(this.yaw)));
    const away = add(scaled(level, Math.cos(this.pitch)), scaled(up, Math.sin(this.pitch)));
    const side = cross(up, level);
    return [side, cross(away, side), away];
  }

  /**
   * Radians.
   * @param {number} right
   * @param {number} down
   */
  orbit(right, down) {
    this.yaw -= right;
    this.pitch = clamp(this.pitch + down, -Math.PI / 2, Math.PI / 2);
  }

  /**
   * In halves of the picture's shorter side.
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    const [side, up] = this.basis();
    const step = add(scaled(side, -right), scaled(up, down));
    this.shift = add(this.shift, scaled(step, this.distance / FOCAL_LENGTH));
  }

  /** @param {number} factor */
  magnify(factor) {
    this.zoom = clamp(this.zoom * factor, 1e-4, 1e5);
  }

  /** @param {Frame} frame @param {number} aspect Width over height. */
  aim(frame, aspect) {
    this.lens = [FOCAL_LENGTH / Math.max(aspect, 1), FOCAL_LENGTH * Math.min(aspect, 1)];
    const closesIn = this.follows && frame.reach > 0;
    this.target = add(this.follows ? frame.middle : this.middle, this.shift);
    this.distance = (closesIn ? 1.3 * FOCAL_LENGTH * frame.reach : this.fitting()) / this.zoom;
  }

  /** How far back the whole box is seen, from the first direction. */
  fitting() {
    const needs = [0, 1, 2, 3, 4, 5, 6, 7].map((bits) => {
      const corner = this.half.map((half, axis) => ((bits >> axis) & 1 ? half : -half));
      const [x, y, z] = this.homeBasis.map((axis) => dot(axis, corner));
      return z + MARGIN * Math.max(Math.abs(x) * this.lens[0], Math.abs(y) * this.lens[1]);
    });
    return Math.max(...needs, 1.5 * Math.hypot(...this.half));
  }

  /**
   * From a pose's frame to the camera's, in units of `distance`, by columns. The large numbers
   * cancel here, in double precision.
   * @param {Pose} pose
   */
  matrixFor(pose) {
    const basis = this.basis();
    /** @param {Vec} vector */
    const seen = (vector) => basis.map((axis) => dot(axis, vector) / this.distance);
    const [x, y, z] = seen(subtract(pose, this.target));
    return [...AXES.flatMap((axis) => [...seen(turned(pose, axis)), 0]), x, y, z - 1, 1];
  }
}
