'use strict';
// Small vectors in double precision. A pose is a position and then a quaternion: 7 numbers.

/** @typedef {number[]} Vec */
/** @typedef {number[]} Pose */

const ORIGIN = [0, 0, 0];
const NO_TURN = [0, 0, 0, 1];
const AXES = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];

/** @type {(a: Vec, b: Vec) => Vec} */
const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
/** @type {(a: Vec, b: Vec) => Vec} */
const subtract = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
/** @type {(a: Vec, factor: number) => Vec} */
const scaled = (a, factor) => a.map((value) => value * factor);
/** @type {(a: Vec, b: Vec) => number} */
const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
/** @type {(a: Vec, b: Vec) => Vec} */
const cross = (a, b) =>
  [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(a: Vec) => Vec} */
const unit = (a) => scaled(a, 1 / (Math.hypot(...a) || 1));
/** @type {(a: Vec, b: Vec, part: number) => Vec} */
const mixed = (a, b, part) => a.map((value, i) => value + (b[i] - value) * part);
/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
/** @type {(values: ArrayLike<number>, index: number, stride?: number) => Vec} */
const vectorAt = (values, index, stride = 3) =>
  [values[stride * index], values[stride * index + 1], values[stride * index + 2]];
/** @type {(position: Vec) => Pose} */
const poseAt = (position) => [...position, ...NO_TURN];

/** @type {(pose: Pose, vector: Vec) => Vec} */
function turned(pose, vector) {
  const axis = pose.slice(3, 6);
  const twice = scaled(cross(axis, vector), 2);
  return add(add(vector, scaled(twice, pose[6])), cross(axis, twice));
}

/** @type {(frame: Pose, pose: Pose) => Pose} */
function composed(frame, pose) {
  const [a, b] = [frame.slice(3, 6), pose.slice(3, 6)];
  const axis = add(add(scaled(b, frame[6]), scaled(a, pose[6])), cross(a, b));
  return [...add(frame, turned(frame, pose.slice(0, 3))), ...axis, frame[6] * pose[6] - dot(a, b)];
}

/** @type {(a: Pose, b: Pose, part: number) => Pose} */
function mixedPose(a, b, part) {
  const [from, to] = [a.slice(3), b.slice(3)];
  const turn = mixed(from, scaled(to, dot(from, to) < 0 ? -1 : 1), part);
  return [...mixed(a.slice(0, 3), b, part), ...unit(turn)];
}

/**
 * Two unit vectors at right angles to `direction` and to each other.
 * @type {(direction: Vec) => Vec[]}
 */
function across(direction) {
  const along = unit(direction);
  const first = unit(cross(along, AXES[Math.abs(along[2]) < 0.9 ? 2 : 0]));
  return [first, cross(along, first)];
}

/**
 * The least 1, 2 or 5 times a power of ten that reaches `value`.
 * @param {number} value
 */
function roundNumber(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((digit) => digit * power >= value) || 10);
}

/** @param {number} value */
function shortText(value) {
  const rounded = Number(value.toPrecision(3));
  return Math.abs(rounded) < 1e6 ? String(rounded) : rounded.toExponential().replace('+', '');
}
