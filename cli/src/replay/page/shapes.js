'use strict';
// Turns shapes into triangles and lines.

/**
 * @typedef {object} Mesh
 * @property {Float32Array} vertices
 * @property {Uint32Array} triangles
 * @property {boolean} isSmooth
 *
 * @typedef {Vec[]} Lines Each two points make a line.
 */

const ROUND_SIDES = 48;

/** @type {(points: Vec[]) => Lines} */
const joined = (points) => points.slice(1).flatMap((point, i) => [points[i], point]);

/**
 * The radii and heights, from the bottom up, that make a round shape when turned about Y.
 * @type {(shape: Shape, sides: number) => ?number[][]}
 */
function profileOf({ kind, size: [radius, half] }, sides) {
  if (kind === 'cone') return [[0, -half], [radius, -half], [radius, -half], [0, half]];
  if (kind === 'cylinder') {
    const [low, high] = [[radius, -half], [radius, half]];
    return [[0, -half], low, low, high, high, [0, half]];
  }
  if (kind !== 'sphere' && kind !== 'capsule') return null;
  const bands = sides / 4;
  const cap = Array.from({ length: bands + 1 }, (_, i) => {
    const angle = (Math.PI / 2) * (i / bands);
    return [radius * Math.cos(angle), half - radius + radius * Math.sin(angle)];
  });
  return [...cap.map(([r, y]) => [r, -y]).reverse(), ...cap.slice(kind === 'sphere' ? 1 : 0)];
}

/** @type {(place: number[], side: number, sides: number) => Vec} */
function revolved([radius, height], side, sides) {
  const angle = (2 * Math.PI * side) / sides;
  return [radius * Math.cos(angle), height, radius * Math.sin(angle)];
}

/**
 * A round one has that many `sides`, which are a multiple of 4.
 * @type {(shape: Shape, sides?: number) => Mesh}
 */
function meshOf(shape, sides = ROUND_SIDES) {
  const profile = profileOf(shape, sides);
  if (profile) {
    const vertices = [];
    const triangles = [];
    for (let ring = 0; ring < profile.length; ring++) {
      for (let side = 0; side < sides; side++) {
        vertices.push(...revolved(profile[ring], side, sides));
        const [a, b] = [side, (side + 1) % sides].map((i) => ring * sides + i);
        if (ring > 0) triangles.push(a, b, a - sides, b, b - sides, a - sides);
      }
    }
    return {
      vertices: Float32Array.from(vertices),
      triangles: Uint32Array.from(triangles),
      isSmooth: true,
    };
  }
  if (shape.kind === 'box') {
    const faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1],
      [4, 5, 7, 6]];
    /** @param {number} bits */
    const corner = (bits) => shape.size.map((half, axis) => ((bits >> axis) & 1 ? half : -half));
    return {
      vertices: Float32Array.from([0, 1, 2, 3, 4, 5, 6, 7].flatMap(corner)),
      triangles: Uint32Array.from(faces.flatMap(([a, b, c, d]) => [a, b, c, a, c, d])),
      isSmooth: false,
    };
  }
  return {
    vertices: new Float32Array(unpack(shape.vertices)),
    triangles: new Uint32Array(unpack(shape.triangles)),
    isSmooth: false,
  };
}

/**
 * Not of unit length. It runs for every vertex of a cloth in every picture, so it makes no arrays.
 * @type {(points: Float32Array, stride: number, triangles: Uint32Array) => Float32Array}
 */
function vertexNormals(points, stride, triangles) {
  const normals = new Float32Array((3 * points.length) / stride);
  for (let t = 0; t < triangles.length; t += 3) {
    const a = stride * triangles[t];
    const b = stride * triangles[t + 1];
    const c = stride * triangles[t + 2];
    for (let axis = 0; axis < 3; axis++) {
      const u = (axis + 1) % 3;
      const v = (axis + 2) % 3;
      const area = (points[b + u] - points[a + u]) * (points[c + v] - points[a + v]) -
        (points[b + v] - points[a + v]) * (points[c + u] - points[a + u]);
      for (let k = 0; k < 3; k++) normals[3 * triangles[t + k] + axis] += area;
    }
  }
  return normals;
}

/**
 * A mesh's rims and sharp edges.
 * @type {(mesh: Mesh) => Lines}
 */
function creasesOf({ vertices, triangles }) {
  /** @type {Map<string, {ends: Vec[], normals: Vec[]}>} */
  const edges = new Map();
  for (let t = 0; t < triangles.length / 3; t++) {
    const corners = vectorAt(triangles, t).map((index) => vectorAt(vertices, index));
    const normal = unit(cross(subtract(corners[1], corners[0]), subtract(corners[2], corners[0])));
    corners.forEach((corner, i) => {
      const ends = [corner, corners[(i + 1) % 3]];
      const key = ends.map(String).sort().join();  // By place, as vertices may be repeated.
      const edge = edges.get(key);
      if (edge) edge.normals.push(normal);
      else edges.set(key, { ends, normals: [normal] });
    });
  }
  return [...edges.values()]
    .filter(({ normals: [a, b] }) => !b || Math.abs(dot(a, b)) < 0.97)
    .flatMap((edge) => edge.ends);
}

/** @type {(middle: Vec, half: Vec) => Lines} */
function arrowLines(middle, half) {
  const tip = add(middle, half);
  const neck = add(middle, scaled(half, 0.45));
  const width = 0.16 * Math.hypot(...half);
  const barbs = across(half).flatMap((side) => [scaled(side, width), scaled(side, -width)]);
  return [subtract(middle, half), tip, ...barbs.flatMap((barb) => [tip, add(neck, barb)])];
}

/** @type {(shape: Shape, sides?: number) => Lines} */
function outlineOf(shape, sides = ROUND_SIDES) {
  if (shape.kind === 'arrow') return arrowLines(ORIGIN, scaled(shape.size, 0.6));
  const profile = profileOf(shape, sides);
  if (profile) {
    const around = Array.from({ length: sides + 1 }, (_, side) => side);
    const rings = profile.filter(([radius]) => radius === shape.size[0]);
    const rib = shape.kind === 'cylinder' ? rings : profile;
    return [
      ...rings.flatMap((ring) => joined(around.map((side) => revolved(ring, side, sides)))),
      ...[0, 1, 2, 3].flatMap((i) => joined(rib.map((at) => revolved(at, i, 4)))),
    ];
  }
  const mesh = meshOf(shape);
  if (shape.kind !== 'path') return creasesOf(mesh);
  const length = mesh.vertices.length / 3;
  return joined(Array.from({ length }, (_, i) => vectorAt(mesh.vertices, i)));
}
