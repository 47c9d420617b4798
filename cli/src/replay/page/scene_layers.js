'use strict';
// Colliders, fields and the grid.

const COLLIDER_COLOUR = [0.5, 0.52, 0.57];
const EDGE_COLOUR = [0.72, 0.75, 0.8];
/** None is on the scale of speeds. */
const FIELD_COLOURS = [[1, 0.6, 0.3], [0.96, 0.45, 0.7], [0.72, 0.56, 1], [0.8, 0.8, 0.85],
  [1, 0.36, 0.32], [0.8, 0.66, 0.5], [0.95, 0.7, 0.95]];
/** Walls and containers are made of these, so they are seen through. */
const SHEER_KINDS = ['box', 'mesh'];
const GRID_CELLS = 14;  // Each way from its middle.

/** @type {(shape: Shape, frame: Frame) => Pose} */
function placeOf({ pose, base, mover }, frame) {
  const carrier = mover === undefined ? base : frame.poses[mover];
  return carrier ? composed(carrier, pose) : pose;
}

/** @param {Camera} camera */
const gridSpacing = (camera) => roundNumber(camera.distance / 25);
/** @param {Camera} camera */
const gridScale = (camera) => `${shortText(gridSpacing(camera))} m squares`;
/** @param {Shape} shape */
const isPlane = (shape) => shape.kind === 'plane';

/**
 * Draws the part of an endless plane that lies near the camera's target.
 * @type {(painter: Painter, normal: Vec, colour: Vec, fill: number) => (pose: Pose) => void}
 */
function planeDrawer(painter, normal, colour, fill) {
  const sides = across(normal);
  const sheet = painter.newBatch(Uint32Array.of(0, 1, 2, 2, 1, 3));
  const grid = painter.newBatch();
  return (pose) => {
    const spacing = gridSpacing(painter.camera);
    const offset = subtract(painter.camera.target, pose);
    /** @type {(cells: number[]) => Vec} */
    const at = ([u, v]) => add(scaled(sides[0], u * spacing), scaled(sides[1], v * spacing));
    const middle = at(sides.map((side) => Math.round(dot(turned(pose, side), offset) / spacing)));
    const place = composed(pose, poseAt(middle));
    const n = GRID_CELLS;
    sheet.fadesAt = grid.fadesAt = n * spacing;
    const lines = [];
    for (let i = -n; i <= n; i++) lines.push([i, -n], [i, n], [-n, i], [n, i]);
    if (fill > 0) {
      painter.fillLines([[-n, -n], [n, -n], [-n, n], [n, n]].map(at), sheet);
      painter.surface(sheet, place, [...colour, fill]);
    }
    painter.lines(painter.fillLines(lines.map(at), grid), place, [...colour, 0.2 + fill / 2]);
  };
}

/** @typedef {{solid?: (pose: Pose) => void, sheer?: (pose: Pose) => void}} Model */

/** @type {(painter: Painter, shape: Shape) => Model} */
function colliderModel(painter, shape) {
  if (isPlane(shape)) return { sheer: planeDrawer(painter, shape.size, COLLIDER_COLOUR, 0.3) };
  const mesh = meshOf(shape);
  const faces = painter.fill(painter.newBatch(mesh.triangles), 0, mesh.vertices, 3);
  if (mesh.isSmooth) painter.fill(faces, 1, vertexNormals(mesh.vertices, 3, mesh.triangles), 3);
  // A round shape needs lines only to show that it turns.
  const isPlain = shape.kind === 'terrain' || (mesh.isSmooth && shape.mover === undefined);
  const edges = isPlain ? null : painter.fillLines(outlineOf(shape));
  const isSheer = SHEER_KINDS.includes(shape.kind);
  return {
    solid: isSheer ? undefined : (pose) => painter.surface(faces, pose, [...COLLIDER_COLOUR, 1]),
    sheer: (pose) => {
      if (isSheer) painter.surface(faces, pose, [...COLLIDER_COLOUR, 0.22]);
      if (edges) painter.lines(edges, pose, [...EDGE_COLOUR, 0.55]);
    },
  };
}

/** @type {(painter: Painter, scene: Scene) => Layer[]} */
function colliderLayers(painter, { colliders }) {
  /** @type {Map<string, Model>} */
  const alike = new Map();
  const models = colliders.map((shape) => {
    const key = [shape.kind, shape.size, shape.vertices, shape.triangles, 'mover' in shape].join();
    const model = alike.get(key) || colliderModel(painter, shape);
    alike.set(key, model);
    return model;
  });
  /** @type {(pass: keyof Model) => (frame: Frame) => void} */
  const drawer = (pass) => (frame) => models.forEach((model, i) => {
    const draw = model[pass];
    if (draw) draw(placeOf(colliders[i], frame));
  });
  if (colliders.length === 0) return [];
  const detail = colliders.some(isPlane) ? () => gridScale(painter.camera) : undefined;
  return [{ label: 'Colliders', detail, solid: drawer('solid'), sheer: drawer('sheer') }];
}

/** @type {(painter: Painter, scene: Scene) => Layer[]} */
function cellLayers(painter, { cell }) {
  if (!cell) return [];
  const edges = painter.fillLines(outlineOf(cell));
  const sheer = () => painter.lines(edges, cell.pose, [...EDGE_COLOUR, 0.55]);
  return [{ label: 'Periodic box', sheer }];
}

/** @type {(painter: Painter, arrows: Arrows, colour: Vec) => (frame: Frame) => void} */
function arrowDrawer(painter, arrows, colour) {
  const places = new Float32Array(unpack(arrows.places));
  const vectors = new Int8Array(unpack(arrows.vectors));
  const count = places.length / 3;
  const batch = painter.newBatch();
  return (frame) => {
    const [earlier, later, part] = bracket(arrows.times, frame.time);
    const lines = [];
    for (let i = 0; i < count; i++) {
      const vector =
        mixed(vectorAt(vectors, earlier * count + i), vectorAt(vectors, later * count + i), part);
      lines.push(...arrowLines(vectorAt(places, i), scaled(vector, (0.22 * arrows.spacing) / 127)));
    }
    painter.fillLines(lines, batch);
    painter.lines(batch, poseAt(arrows.middle || frame.middle), [...colour, 0.75]);
  };
}

/** @type {(painter: Painter, field: Field, colour: Vec) => Layer} */
function fieldLayer(painter, field, colour) {
  const start = typeof field.start === 'number' ? field.start : -Infinity;
  const stop = typeof field.stop === 'number' ? field.stop : Infinity;
  const drawArrows = field.arrows && arrowDrawer(painter, field.arrows, colour);
  /** @type {((pose: Pose, isActive: boolean) => void)[]} */
  const outlines = field.outlines.map((shape) => {
    if (isPlane(shape)) return planeDrawer(painter, shape.size, colour, 0);
    const batch = painter.fillLines(outlineOf(shape));
    const isVast = Math.max(...shape.size) > 1.5 * Math.hypot(...painter.camera.half);
    return (pose, isActive) =>
      painter.lines(batch, pose, [...colour, isActive && !isVast ? 0.7 : 0.3]);
  });
  const isSeen = drawArrows || outlines.length > 0;
  const details = [
    field.name && field.kind,
    start > -Infinity && `from ${shortText(start)} s`,
    stop < Infinity && `until ${shortText(stop)} s`,
    !isSeen && '(zero at rest)',
  ];
  /** @param {Frame} frame */
  const sheer = (frame) => {
    const isActive = start <= frame.time && frame.time < stop;
    outlines.forEach((draw, i) => draw(placeOf(field.outlines[i], frame), isActive));
    if (drawArrows && isActive) drawArrows(frame);
  };
  return {
    label: field.name || field.kind,
    detail: () => [...details, field.outlines.some(isPlane) && gridScale(painter.camera)]
      .filter(Boolean).join(' '),
    colour,
    sheer: isSeen ? sheer : undefined,
  };
}

/** @type {(painter: Painter, scene: Scene) => Layer[]} */
function fieldLayers(painter, { fields }) {
  let seen = 0;
  return fields.map((field) => {
    const layer = fieldLayer(painter, field, FIELD_COLOURS[seen % FIELD_COLOURS.length]);
    if (layer.sheer) seen++;
    return layer;
  });
}

/**
 * Gives the scale. It lies under the scene, unless a plane is there to do that.
 * @type {(painter: Painter, scene: Scene) => Layer[]}
 */
function gridLayers(painter, scene) {
  if ([...scene.colliders, ...scene.fields.flatMap((field) => field.outlines)].some(isPlane)) {
    return [];
  }
  const { camera } = painter;
  const draw = planeDrawer(painter, camera.axes[1], COLLIDER_COLOUR, 0);
  const level = scene.min.map((low, axis) => low * camera.axes[1][axis]);
  return [{ label: 'Grid', detail: () => gridScale(camera), sheer: () => draw(poseAt(level)) }];
}
