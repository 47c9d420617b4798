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
 *
 * @typedef {(frame: Frame) => void} Drawer
 */

const MOST_WHOLE_TRAILS = 12;
const MOST_STREAKS = 5000;
const STREAK_FRAMES = 4;

/** @type {(pattern: ArrayLike<number>, count: number, stride: number) => Uint32Array} */
function repeatedIndices(pattern, count, stride) {
  return new Uint32Array(pattern.length * count)
    .map((_, i) => pattern[i % pattern.length] + stride * Math.floor(i / pattern.length));
}

/** @type {(painter: Painter, recording: Recording, groups: Groups, most: number) => Drawer} */
function ballDrawer(painter, { scene, sizes }, groups, most) {
  const leastPixels = clamp(6.5 - 1.3 * Math.log10(most), 1.2, 5);  // The fewer, the bolder.
  // Four vertices each, since software renderers are slow at instancing.
  const batch = painter.newBatch(repeatedIndices([0, 1, 2, 2, 1, 3], most, 4));
  const corners = new Float32Array(16 * most);
  const radii = new Float32Array(4 * most);

  return (frame) => {
    let count = 0;
    forEachBody(scene, [sizes, frame.sizes], (point, size) => {
      if (size < 0 || !groups.shows(frame, point)) return;
      const shade = groups.shadeOf(frame, point);
      for (let k = 0; k < 16; k++) {
        corners[16 * count + k] = (k & 3) === 3 ? shade : frame.points[4 * point + (k & 3)];
      }
      radii.fill(size, 4 * count, 4 * ++count);
    });
    painter.fill(batch, 0, corners, 4);
    painter.fill(batch, 1, radii, 1);
    painter.balls(batch, count, poseAt(frame.middle), leastPixels);
  };
}

/** @type {(painter: Painter, recording: Recording, groups: Groups) => Layer[]} */
function bodyLayers(painter, recording, groups) {
  const { sizes, frames } = recording;
  const most = sizes.length + Math.max(...frames.map((frame) => frame.ids.length));
  if (most === 0) return [];
  const drawers =
    [ballDrawer(painter, recording, groups, most), solidDrawer(painter, recording, groups)];
  return [{ label: 'Bodies', solid: (frame) => drawers.forEach((draw) => draw(frame)) }];
}

/**
 * A few bodies trail their whole path. Many specks trail a streak each, which shows how they flow.
 * @type {(painter: Painter, recording: Recording, groups: Groups) => Layer[]}
 */
function trailLayers(painter, { scene, sizes, frames, times }, groups) {
  const areFew = sizes.length <= MOST_WHOLE_TRAILS;
  const stride = Math.ceil(sizes.length / MOST_STREAKS);
  const bodies = [...sizes.keys()].filter((i) => areFew || (sizes[i] === 0 && i % stride === 0));
  if (bodies.length === 0 || frames.length === 1) return [];
  const links = areFew ? frames.length : STREAK_FRAMES;
  const batch = painter.newBatch();
  const ends = new Float32Array(8 * links * bodies.length);

  /** @param {Frame} now */
  const sheer = (now) => {
    const reached = bracket(times, now.time)[0] + 1;
    const path = [...frames.slice(Math.max(reached - links, 0), reached), now];
    const shown = bodies.filter((body) => groups.shows(now, body));
    let next = 0;
    for (let link = 1; link < path.length; link++) {
      const pair = [path[link - 1], path[link]];
      const drifts = pair.map(({ middle }) => subtract(middle, now.middle));
      for (const body of shown) {
        if (wraps(scene, pair[0], body, pair[1], body)) continue;
        for (let end = 0; end < 2; end++) {
          const { points } = pair[end];
          for (let k = 0; k < 3; k++) ends[next++] = points[4 * body + k] + drifts[end][k];
          ends[next++] = groups.shadeOf(pair[end], body);
        }
      }
    }
    painter.fill(batch, 0, ends.subarray(0, next), 4);
    painter.lines(batch, poseAt(now.middle), [...BY_POINT.slice(0, 3), areFew ? 0.7 : 0.3]);
  };
  return [{ label: 'Trails', sheer }];
}

/**
 * For each of `count` cells from `first` on, the time at which it vanishes.
 * @type {(frames: Frame[], first: number, count: number) => Float64Array}
 */
function tearTimes(frames, first, count) {
  const times = new Float64Array(count).fill(Infinity);
  for (const { time, tornCells } of frames) {
    for (const cell of tornCells) {
      if (cell >= first && cell < first + count) times[cell - first] = time;
    }
  }
  return times;
}

/** @type {(painter: Painter, recording: Recording, groups: Groups) => Layer[]} */
function softLayers(painter, { scene, sizes, frames }, groups) {
  let next = 4 * sizes.length;
  let nextCell = 0;
  const crowds = scene.soft.map(({ count, vertices, triangles, faceted }) => {
    const start = next;
    next += 4 * count * vertices;
    const end = next;
    const isRope = triangles === '';
    const pattern = isRope
      ? Array.from({ length: 2 * (vertices - 1) }, (_, i) => (i + 1) >> 1)
      : new Uint32Array(unpack(triangles));
    const whole = repeatedIndices(pattern, count, vertices);
    const corners = isRope ? 2 : 3;
    const tornAt = tearTimes(frames, nextCell, whole.length / corners);
    nextCell += tornAt.length;
    let indices = whole;
    const batch = painter.newBatch(indices);

    return (/** @type {Frame} */ frame) => {
      if (!groups.shows(frame, start / 4)) return;
      const cellsLeft = tornAt.reduce((sum, time) => sum + Number(time > frame.time), 0);
      if (corners * cellsLeft !== indices.length) {
        indices = whole.filter((_, i) => tornAt[Math.floor(i / corners)] > frame.time);
        painter.fillIndices(batch, indices);
      }
      const points = frame.points.slice(start, end);
      for (let i = start; i < end; i += 4) points[i - start + 3] = groups.shadeOf(frame, i / 4);
      painter.fill(batch, 0, points, 4);
      if (!isRope && !faceted) painter.fill(batch, 1, vertexNormals(points, 4, indices), 3);
      if (isRope) painter.lines(batch, poseAt(frame.middle), BY_POINT, 3);
      else painter.surface(batch, poseAt(frame.middle), BY_POINT);
    };
  });
  if (crowds.length === 0) return [];
  return [{ label: 'Soft bodies', solid: (frame) => crowds.forEach((draw) => draw(frame)) }];
}
