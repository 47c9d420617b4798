'use strict';
// Reads what replay_recorder.cpp and frame.cpp write, and blends its frames.

/**
 * @typedef {object} Shape
 * @property {string} kind
 * @property {Vec} size Half extents; a plane's normal; half of an arrow.
 * @property {Pose} pose Within `base`, or the pose of the `mover`, or else the world.
 * @property {Pose} [base]
 * @property {number} [mover]
 * @property {string} [vertices]
 * @property {string} [triangles]
 *
 * @typedef {object} Arrows
 * @property {?Vec} middle Null if the lattice goes with the bodies.
 * @property {number} spacing
 * @property {string} places
 * @property {number[]} times
 * @property {string} vectors For each time and place, three bytes: 127 is full length.
 *
 * @typedef {object} Field
 * @property {string} name
 * @property {string} kind
 * @property {Shape[]} outlines
 * @property {?Arrows} [arrows]
 * @property {?number} [start]
 * @property {?number} [stop]
 *
 * @typedef {{count: number, vertices: number, triangles: string, faceted: boolean}} SoftCrowd
 *
 * @typedef {object} Group
 * @property {string} name
 * @property {'bodies' | 'soft' | 'emitter' | 'rest'} kind The last stands for all that follow.
 * @property {number} count Of its bodies, shown or not.
 * @property {number} points How many of the lasting ones are its own.
 *
 * @typedef {object} Scene
 * @property {string} title
 * @property {Vec} gravity
 * @property {Vec} min
 * @property {Vec} max
 * @property {boolean} follows
 * @property {Vec} periods Of periodic space. 0 is none.
 * @property {Shape} [cell] Its box.
 * @property {string} sizes Of the free bodies, which are the first points. A size is a radius, or
 *   from -1 down, one of the models.
 * @property {Shape[][]} models Each solid's parts, about its centre of mass.
 * @property {SoftCrowd[]} soft Their vertices are the next points.
 * @property {number} joints Their marks are the next points.
 * @property {number} lasting How many points those make. Any more were emitted.
 * @property {number} movers
 * @property {Shape[]} colliders
 * @property {Field[]} fields
 * @property {Group[]} groups
 * @property {number} lastStep Where the run was to end.
 * @property {string[]} thinned What is shown, of each thing that is not whole.
 *
 * @typedef {object} Frame
 * @property {number} step
 * @property {number} time
 * @property {number} bodies
 * @property {Vec} middle
 * @property {number} reach How far most bodies lie from the middle.
 * @property {Pose[]} poses
 * @property {Float32Array} points x, y and z from the middle, and speed.
 * @property {Uint32Array} ids Of the emitted points.
 * @property {Float32Array} sizes Of the emitted points.
 * @property {Uint32Array} groups Of the emitted points.
 * @property {Uint32Array} tornCells The soft bodies' triangles and pieces of line that vanish here.
 * @property {Float32Array} turns For each point a quaternion of any length, unless none is a solid.
 */

/** @type {(base64?: string | null) => ArrayBuffer} */
function unpack(base64) {
  const text = atob(base64 || '');
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes.buffer;
}

/**
 * Calls `visit(point, size)` for each point that is a body, and no vertex or mark.
 * @param {Scene} scene
 * @param {Float32Array[]} sizes Of the lasting bodies, and of a frame's emitted ones.
 * @param {(point: number, size: number) => void} visit
 */
function forEachBody(scene, [lasting, emitted], visit) {
  lasting.forEach((size, i) => visit(i, size));
  emitted.forEach((size, i) => visit(scene.lasting + i, size));
}

/** @type {(text: string, scene: Scene, lastingSizes: Float32Array) => Frame} */
function readFrame(text, scene, lastingSizes) {
  const [bytes, torn, turned] = text.split(' ').map(unpack);
  const head = Array.from(new Float64Array(bytes, 0, 7 * (1 + scene.movers)));
  const start = 8 * head.length;
  const emitted = (bytes.byteLength - start - 16 * scene.lasting) / 28;
  const points = new Float32Array(bytes, start, 4 * (scene.lasting + emitted));
  const tags = start + points.byteLength;
  const sizes = new Float32Array(bytes, tags).filter((_, i) => i % 3 === 1);
  const turns = new Float32Array(turned ? points.length : 0);
  if (turned) {
    const packed = new Int16Array(turned);
    let next = 0;
    forEachBody(scene, [lastingSizes, sizes], (point, size) => {
      for (let k = 0; size < 0 && k < 4; k++) turns[4 * point + k] = packed[next++];
    });
  }
  return {
    step: head[0],
    time: head[1],
    bodies: head[2],
    middle: head.slice(3, 6),
    reach: head[6],
    poses: Array.from({ length: scene.movers }, (_, i) => head.slice(7 * i + 7, 7 * i + 14)),
    points,
    ids: new Uint32Array(bytes, tags).filter((_, i) => i % 3 === 0),
    sizes,
    groups: new Uint32Array(bytes, tags).filter((_, i) => i % 3 === 2),
    tornCells: new Uint32Array(torn || []),
    turns,
  };
}

/**
 * The indices of the two rising `times` around `time`, and how far it is between them.
 * @type {(times: number[], time: number) => number[]}
 */
function bracket(times, time) {
  const later = times.findIndex((each) => each > time);
  if (later <= 0) return later === 0 ? [0, 0, 0] : [times.length - 1, times.length - 1, 0];
  return [later - 1, later, (time - times[later - 1]) / (times[later] - times[later - 1])];
}

/**
 * Whether a point of one frame has passed through a face of the periodic box to a point of another.
 * @type {(scene: Scene, a: Frame, from: number, b: Frame, to: number) => boolean}
 */
function wraps({ cell, periods }, a, from, b, to) {
  /** @type {(k: number) => number} */
  const move = (k) => b.middle[k] + b.points[4 * to + k] - a.middle[k] - a.points[4 * from + k];
  return !!cell && periods.some((period, k) => period > 0 && 2 * Math.abs(move(k)) > period);
}

class Recording {
  /** @param {Scene} scene @param {string[]} lines */
  constructor(scene, lines) {
    this.scene = scene;
    this.sizes = new Float32Array(unpack(scene.sizes));
    const frames = lines.map((line) => readFrame(line, scene, this.sizes));
    this.frames = frames;
    this.times = frames.map((frame) => frame.time);
    this.start = this.times[0];
    this.end = this.times[frames.length - 1];
    // Averaged over neighbours, so that a camera that follows does not shake.
    const each = Math.ceil(frames.length / 20);
    const usual = frames.map((frame) => frame.reach).sort((a, b) => a - b)[frames.length >> 1];
    this.reaches = frames.map((_, i) => {
      const near = frames.slice(Math.max(i - each, 0), i + each + 1);
      return Math.max(near.reduce((sum, frame) => sum + frame.reach, 0) / near.length, usual / 4);
    });
  }

  /** The end of the colour scale. The fastest few lie past it, or they would use it all up. */
  topSpeed() {
    const speeds = [];
    for (const { points } of this.frames) {
      const stride = 4 * Math.ceil(points.length / 800);
      for (let i = 3; i < points.length; i += stride) if (points[i] > 0) speeds.push(points[i]);
    }
    // Bodies that have all but settled do not count, unless nothing is faster.
    const brisk = speeds.filter((speed) => speed > 1e-3);
    const sorted = Float32Array.from(brisk.length > 0 ? brisk : speeds).sort();
    const high = sorted[Math.floor(0.97 * sorted.length)] || 1;
    const grain = roundNumber(high / 10);
    return Math.ceil(high / grain) * grain;
  }

  /** @type {(time: number) => Frame} */
  at(time) {
    const [earlier, later, part] = bracket(this.times, time);
    const [a, b] = [this.frames[earlier], this.frames[later]];
    const points = a.points.slice();
    const turns = a.turns.slice();
    const middle = mixed(a.middle, b.middle, part);
    const drift = subtract(middle, a.middle);
    /** @type {(point: number) => void} */
    const hold = (point) => {
      for (let k = 0; k < 3; k++) points[4 * point + k] -= drift[k];
    };
    /** @type {(from: number, to: number) => void} */
    const blendTurn = (from, to) => {
      let agreement = 0;
      for (let k = 0; k < 4; k++) agreement += a.turns[4 * from + k] * b.turns[4 * to + k];
      for (let k = 0; k < 4; k++) {
        const nearer = agreement < 0 ? -b.turns[4 * to + k] : b.turns[4 * to + k];
        turns[4 * from + k] += (nearer - a.turns[4 * from + k]) * part;
      }
    };
    /** @type {(from: number, to: number) => void} */
    const blend = (from, to) => {
      if (turns.length > 0 && b.turns.length > 0) blendTurn(from, to);
      if (wraps(this.scene, a, from, b, to)) return hold(from);
      for (let k = 0; k < 4; k++) {
        points[4 * from + k] += (b.points[4 * to + k] - a.points[4 * from + k]) * part;
      }
    };
    const { lasting } = this.scene;
    for (let i = 0; i < lasting; i++) blend(i, i);

    const successors = new Map(Array.from(b.ids, (id, i) => [id, lasting + i]));
    a.ids.forEach((id, i) => {
      const successor = successors.get(id);
      if (successor !== undefined) blend(lasting + i, successor);
      else hold(lasting + i);
    });
    return {
      ...a,
      step: Math.round(a.step + (b.step - a.step) * part),
      time,
      middle,
      reach: mixed([this.reaches[earlier]], [this.reaches[later]], part)[0],
      poses: a.poses.map((pose, i) => mixedPose(pose, b.poses[i], part)),
      points,
      turns,
    };
  }
}

function readRecording() {
  const description = document.getElementById('scene');
  if (!description) throw new Error('The file is cut short.');
  /** @type {Scene} */
  const scene = JSON.parse(description.textContent || '');
  const lines = Array.from(document.querySelectorAll('script.frame'), (holder) => {
    holder.remove();
    return holder.textContent || '';
  });
  return new Recording(scene, lines);
}
