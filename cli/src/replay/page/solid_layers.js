'use strict';
// Solids, and the joints between bodies.

const JOINT_COLOUR = [1, 0.45, 0.3];
const POINTS_PER_JOINT = 5;  // joint_marks.h says what they are.
/** Round shapes get fewer sides as there are more solids, down from the first to the second. */
const SOLID_SIDES = [32, 8];

/**
 * Draws any number of copies of one model.
 * @type {(painter: Painter, parts: Shape[], sides: number) => Copier}
 */
function modelDrawer(painter, parts, sides) {
  /** @type {number[]} */
  const triangles = [];
  /** @type {Vec[][]} */
  const [vertices, normals, edges] = [[], [], []];
  for (const part of parts) {
    /** @param {Vec} point */
    const placed = (point) => add(part.pose, turned(part.pose, point));
    const mesh = meshOf(part, sides);
    const own = mesh.isSmooth ? vertexNormals(mesh.vertices, 3, mesh.triangles) : null;
    for (const corner of mesh.triangles) triangles.push(vertices.length + corner);
    for (let i = 0; i < mesh.vertices.length / 3; i++) {
      vertices.push(placed(vectorAt(mesh.vertices, i)));
      normals.push(own ? turned(part.pose, unit(vectorAt(own, i))) : ORIGIN);
    }
    for (const end of outlineOf(part, sides)) edges.push(placed(end));
  }
  const faces = painter.newBatch(Uint32Array.from(triangles));
  painter.fill(faces, 0, Float32Array.from(vertices.flat()), 3);
  painter.fill(faces, 1, Float32Array.from(normals.flat()), 3);
  return painter.copier(faces, painter.fillLines(edges));
}

/** @type {(painter: Painter, recording: Recording, groups: Groups) => Drawer} */
function solidDrawer(painter, { scene, sizes, frames }, groups) {
  const count = [...sizes, ...frames[0].sizes].filter((size) => size < 0).length;
  const sides = clamp(4 * Math.round(100 / Math.sqrt(count)), SOLID_SIDES[1], SOLID_SIDES[0]);
  const models = scene.models.map((parts) => modelDrawer(painter, parts, sides));
  return (frame) => {
    if (models.length === 0) return;
    /** @type {number[][]} */
    const copies = models.map(() => []);
    forEachBody(scene, [sizes, frame.sizes], (point, size) => {
      if (size >= 0 || !groups.shows(frame, point)) return;
      copies[-1 - size].push(...vectorAt(frame.points, point, 4), groups.shadeOf(frame, point),
        ...vectorAt(frame.turns, point, 4), frame.turns[4 * point + 3]);
    });
    models.forEach((draw, i) => draw(copies[i], poseAt(frame.middle)));
  };
}

/**
 * Each is a line from one body's centre through the joint to the other's. Its ends have a cross, or
 * for a hinge a pin.
 * @type {(painter: Painter, scene: Scene) => Layer[]}
 */
function jointLayers(painter, { joints, lasting }) {
  if (joints === 0) return [];
  const batch = painter.newBatch();
  /** @param {Frame} frame */
  const sheer = (frame) => {
    const arms = AXES.map((axis) => scaled(axis, painter.camera.distance / 300));
    /** @type {(middle: Vec, half: Vec) => Lines} */
    const stroke = (middle, half) => [subtract(middle, half), add(middle, half)];
    const lines = [];
    for (let first = lasting - POINTS_PER_JOINT * joints; first < lasting;
      first += POINTS_PER_JOINT) {
      if (frame.points[4 * first + 3] < 0) continue;
      const [centerA, endA, endB, centerB, tip] =
        [0, 1, 2, 3, 4].map((i) => vectorAt(frame.points, first + i, 4));
      const pin = subtract(tip, endA);
      lines.push(...joined([centerA, endA, endB, centerB]));
      if (dot(pin, pin) > 0) lines.push(...stroke(endA, pin));
      else lines.push(...arms.flatMap((arm) => [...stroke(endA, arm), ...stroke(endB, arm)]));
    }
    painter.fillLines(lines, batch);
    painter.lines(batch, poseAt(frame.middle), [...JOINT_COLOUR, 0.99], 2);
    // Most joints lie inside their bodies.
    painter.throughAll(() => painter.lines(batch, poseAt(frame.middle), [...JOINT_COLOUR, 0.5]));
  };
  return [{ label: 'Joints', colour: JOINT_COLOUR, sheer }];
}
