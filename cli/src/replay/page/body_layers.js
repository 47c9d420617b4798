'use strict';
// Bodies, soft bodies and trails.

/**
 * A part of the picture that can be switched off.
 * @typedef {object} Layer
 * @property {string} label
 * @property {() => string} [detail]
 * @property {Vec} [colour]
 * @property {(frame: Frame) => void} [solid]
 * @property {(frame: Frame) => void} [sheer] Drawn after all that is solid.
 */

const MOST_TRAILS = 12;

/** @type {(pattern: ArrayLike<number>, count: number, stride: number) => Uint32Array} */
function repeatedIndices(pattern, count, stride) {
  return new Uint32Array(pattern.length * count)
    .map((_, i) => pattern[i % pattern.length] + stride * Math.floor(i / pattern.length));
}

/** @type {(painter: Painter, recording: Recording) => Layer[]} */
function ballLayers(painter, { scene, frames }) {
  const radii = new Float32Array(unpack(scene.radii));
  const most = radii.length + Math.max(...frames.map((frame) => frame.ids.length));
  if (most === 0) return [];
  const leastPixels = clamp(6.5 - 1.3 * Math.log10(most), 1.2, 5);  // The fewer, the bolder.
  // Four vertices each, since software renderers are slow at instancing.
  const batch = painter.newBatch(repeatedIndices([0, 1, 2, 2, 1, 3], most, 4));
  const corners = new Float32Array(16 * most);
  const sizes = new Float32Array(4 * most);

  /** @param {Frame} frame */
  const solid = (frame) => {
    const count = radii.length + frame.radii.length;
    for (let i = 0; i < count; i++) {
      const emitted = i - radii.length;
      const point = emitted < 0 ? i : scene.lasting + emitted;
      for (let k = 0; k < 16; k++) corners[16 * i + k] = frame.points[4 * point + (k & 3)];
      sizes.fill(emitted < 0 ? radii[i] : frame.radii[emitted], 4 * i, 4 * i + 4);
    }
    painter.fill(batch, 0, corners, 4);
    painter.fill(batch, 1, sizes, 1);
    painter.balls(batch, count, poseAt(frame.middle), leastPixels);
  };
  return [{ label: 'Bodies', solid }];
}

/** @type {(painter: Painter, recording: Recording) => Layer[]} */
function trailLayers(painter, { scene, frames }) {
  const count = unpack(scene.radii).byteLength / 4;
  if (count === 0 || count > MOST_TRAILS || frames.length === 1) return [];
  const batch = painter.newBatch();

  /** @param {Frame} now */
  const sheer = (now) => {
    const past = [...frames.filter((frame) => frame.time < now.time), now];
    const lines = [];
    for (let body = 0; body < count; body++) {
      lines.push(...joined(past.map(({ points, middle }) =>
        [...add(subtract(middle, now.middle), vectorAt(points, body, 4)), points[4 * body + 3]])));
    }
    painter.fill(batch, 0, Float32Array.from(lines.flat()), 4);
    painter.lines(batch, poseAt(now.middle), [...BY_SPEED.slice(0, 3), 0.7]);
  };
  return [{ label: 'Trails', sheer }];
}

/** @type {(painter: Painter, scene: Scene) => Layer[]} */
function softLayers(painter, scene) {
  let next = unpack(scene.radii).byteLength;
  const crowds = scene.soft.map(({ count, vertices, triangles, faceted }) => {
    const start = next;
    next += 4 * count * vertices;
    const end = next;
    const isRope = triangles === '';
    const pattern = isRope
      ? Array.from({ length: 2 * (vertices - 1) }, (_, i) => (i + 1) >> 1)
      : new Uint32Array(unpack(triangles));
    const indices = repeatedIndices(pattern, count, vertices);
    const batch = painter.newBatch(indices);

    return (/** @type {Frame} */ frame) => {
      const points = frame.points.subarray(start, end);
      painter.fill(batch, 0, points, 4);
      if (!isRope && !faceted) painter.fill(batch, 1, vertexNormals(points, 4, indices), 3);
      if (isRope) painter.lines(batch, poseAt(frame.middle), BY_SPEED, 3);
      else painter.surface(batch, poseAt(frame.middle), BY_SPEED);
    };
  });
  if (crowds.length === 0) return [];
  return [{ label: 'Soft bodies', solid: (frame) => crowds.forEach((draw) => draw(frame)) }];
}
