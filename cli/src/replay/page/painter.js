'use strict';
// All that talks to WebGL.

/** From slow to fast, each lighter than the last. */
const SPEED_COLOURS = [[0.24, 0.42, 0.95], [0.1, 0.7, 0.9], [0.3, 0.86, 0.55], [0.85, 0.88, 0.25],
  [1, 0.96, 0.82]];
/** For one group after another. */
const GROUP_COLOURS = [[0.35, 0.68, 1], [1, 0.64, 0.2], [0.36, 0.85, 0.5], [1, 0.42, 0.5],
  [0.74, 0.56, 1], [0.96, 0.9, 0.36], [0.3, 0.9, 0.9], [0.86, 0.7, 0.56], [1, 0.64, 0.9],
  [0.86, 0.88, 0.92]];
const BACKGROUND = [0.055, 0.067, 0.09];

const SHADER_PRELUDE = `#version 300 es
precision highp float;
uniform mat4 toView;
uniform vec2 lens;
uniform vec2 pixel;  // Its size in clip space.
uniform float topSpeed;
const float NEAR = 0.01;

vec4 project(vec3 seen) { return vec4(seen.xy * lens, -seen.z - 2.0 * NEAR, -seen.z); }

// A speed, or from -1 down, a group.
vec3 colourOf(float shade) {
  vec3 groups[] = vec3[](${GROUP_COLOURS.map((colour) => `vec3(${colour})`)});
  if (shade < 0.0) return groups[int(-shade - 0.5) % groups.length()];
  vec3 stops[] = vec3[](${SPEED_COLOURS.map((colour) => `vec3(${colour})`)});
  float along = clamp(shade / topSpeed, 0.0, 1.0) * float(stops.length() - 1);
  int low = min(int(along), stops.length() - 2);
  return mix(stops[low], stops[low + 1], along - float(low));
}

float lit(vec3 normal) {
  float key = max(dot(normal, vec3(-0.4, 0.7, 0.59)), 0.0);
  return 0.34 + 0.24 * abs(normal.z) + 0.5 * key + 0.16 * max(normal.x, 0.0);
}
`;

const MESH_SHADERS = [`
layout(location = 0) in vec4 point;
layout(location = 1) in vec3 normal;
uniform vec4 colour;  // Negative to go by the point.
uniform vec2 nudge;
uniform float nearness;  // Below 1, lines win over the surfaces that they lie in.
uniform float fading;  // One over the distance from its origin at which it has faded out.
out vec3 seen, facing, outward;
out vec4 tint;
void main() {
  outward = point.xyz * fading;
  seen = (toView * vec4(point.xyz, 1)).xyz;
  facing = normal == vec3(0) ? normal : normalize(mat3(toView) * normalize(normal));
  tint = colour.r < 0.0 ? vec4(colourOf(point.w), colour.a) : colour;
  gl_Position = project(seen * nearness);
  gl_Position.xy += nudge * pixel * gl_Position.w;
}`, `
uniform bool isShaded;
in vec3 seen, facing, outward;
in vec4 tint;
out vec4 result;
void main() {
  vec3 facet = normalize(cross(dFdx(seen), dFdy(seen)));
  vec3 normal = dot(facing, facing) > 1e-4 ? normalize(facing) : facet;
  if (dot(normal, facet) < 0.0) normal = -normal;
  float opacity = tint.a * (1.0 - smoothstep(0.45, 1.0, length(outward)));
  result = vec4(tint.rgb * (isShaded ? lit(normal) : 1.0), opacity);
}`];

// Each copy of a model has a place, with its shade, and a turn.
const COPY_SHADERS = [`
layout(location = 0) in vec3 point;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 place;
layout(location = 3) in vec4 turn;
uniform float brightness, nearness;
out vec3 seen, facing, outward;
out vec4 tint;
vec3 turned(vec3 vector) {
  vec4 unit = normalize(turn);
  vec3 twice = 2.0 * cross(unit.xyz, vector);
  return vector + unit.w * twice + cross(unit.xyz, twice);
}
void main() {
  outward = vec3(0);
  seen = (toView * vec4(place.xyz + turned(point), 1)).xyz;
  facing = normal == vec3(0) ? normal : normalize(mat3(toView) * turned(normal));
  tint = vec4(colourOf(place.w) * brightness, 1);
  gl_Position = project(seen * nearness);
}`, MESH_SHADERS[1]];

// A ball is a square that faces the eye, shaded and given depth as if it were round.
const BALL_SHADERS = [`
layout(location = 0) in vec4 point;
layout(location = 1) in float radius;
uniform float leastPixels;
out vec2 corner;
flat out vec3 centre, tint;
flat out float size, roundness;
void main() {
  corner = vec2(gl_VertexID & 1, (gl_VertexID >> 1) & 1) * 2.0 - 1.0;
  centre = (toView * vec4(point.xyz, 1)).xyz;
  float pixelSize = -centre.z * pixel.y / lens.y;
  size = max(radius * length(toView[0].xyz), leastPixels * pixelSize);
  roundness = smoothstep(1.0, 4.0, size / pixelSize);
  float haze = 0.65 * smoothstep(0.8, 1.25, -centre.z);  // Specks have no other sign of depth.
  tint = colourOf(point.w) * (1.0 - haze * (1.0 - roundness));
  vec3 right = normalize(vec3(-centre.z, 0, centre.x));
  vec3 up = normalize(cross(right, centre));
  gl_Position = project(centre + size * (corner.x * right + corner.y * up));
}`, `
in vec2 corner;
flat in vec3 centre, tint;
flat in float size, roundness;
out vec4 result;
void main() {
  float rim = dot(corner, corner);
  if (rim > 1.0) discard;
  vec3 normal = vec3(corner, sqrt(1.0 - rim));
  gl_FragDepth = 1.0 - NEAR / max(-centre.z - size * normal.z, NEAR);
  result = vec4(tint * mix(1.0, lit(normal), roundness), 1);
}`];

/** Red, green, blue and opacity. */
const BY_POINT = [-1, 0, 0, 1];

/**
 * Vertices on the GPU.
 * @typedef {object} Batch
 * @property {WebGLVertexArrayObject | null} layout
 * @property {(WebGLBuffer | null)[]} buffers Points, their normals or radii, and indices.
 * @property {number} count
 * @property {number} fadesAt How far from its origin it has faded out.
 */

/**
 * Draws a model for each eight numbers: a place, a shade and a turn.
 * @typedef {(copies: number[], pose: Pose) => void} Copier
 */

class Painter {
  /** @param {HTMLCanvasElement} canvas @param {Camera} camera @param {number} topSpeed */
  constructor(canvas, camera, topSpeed) {
    const gl = canvas.getContext('webgl2', { alpha: false, preserveDrawingBuffer: true });
    if (!gl) {
      throw new Error('This browser gives no WebGL 2. Turn on its graphics acceleration, or open ' +
        'the file in another browser.');
    }
    this.gl = gl;
    this.canvas = canvas;
    this.camera = camera;
    this.topSpeed = topSpeed;
    this.density = 1;
    this.meshProgram = this.link(MESH_SHADERS);
    this.copyProgram = this.link(COPY_SHADERS);
    this.ballProgram = this.link(BALL_SHADERS);
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** @param {string[]} sources */
  link(sources) {
    const { gl } = this;
    const program = /** @type {WebGLProgram} */ (gl.createProgram());
    [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].forEach((type, i) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, SHADER_PRELUDE + sources[i]);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    });
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
      throw new Error(`WebGL refused a shader: ${gl.getProgramInfoLog(program)}`);
    }
    /** @type {Map<string, WebGLUniformLocation | null>} */
    const places = new Map();
    /** @param {string} name */
    const uniform = (name) => {
      if (!places.has(name)) places.set(name, gl.getUniformLocation(program, name));
      return places.get(name) || null;
    };
    return { program, uniform };
  }

  /** @param {Frame} frame */
  begin(frame) {
    const { gl, canvas } = this;
    this.density = Math.min(window.devicePixelRatio, 2);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight]
      .map((side) => Math.max(Math.round(side * this.density), 1));
    if (canvas.width !== width) canvas.width = width;
    if (canvas.height !== height) canvas.height = height;
    this.camera.aim(frame, width / height);
    gl.viewport(0, 0, width, height);
    gl.depthMask(true);
    gl.clearColor(BACKGROUND[0], BACKGROUND[1], BACKGROUND[2], 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
  }

  /** @param {Uint32Array} [indices] @returns {Batch} */
  newBatch(indices) {
    const { gl } = this;
    const buffers = [gl.createBuffer(), gl.createBuffer(), indices ? gl.createBuffer() : null];
    const batch = { layout: gl.createVertexArray(), buffers, count: 0, fadesAt: Infinity };
    if (indices) this.fillIndices(batch, indices);
    return batch;
  }

  /** @type {(batch: Batch, indices: Uint32Array) => void} */
  fillIndices(batch, indices) {
    const { gl } = this;
    gl.bindVertexArray(batch.layout);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, batch.buffers[2]);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW);
    batch.count = indices.length;
  }

  /** @type {(batch: Batch, attribute: number, values: Float32Array, stride: number) => Batch} */
  fill(batch, attribute, values, stride) {
    const { gl } = this;
    gl.bindVertexArray(batch.layout);
    gl.bindBuffer(gl.ARRAY_BUFFER, batch.buffers[attribute]);
    gl.bufferData(gl.ARRAY_BUFFER, values, gl.DYNAMIC_DRAW);
    gl.enableVertexAttribArray(attribute);
    gl.vertexAttribPointer(attribute, stride, gl.FLOAT, false, 0, 0);
    if (!batch.buffers[2]) batch.count = values.length / stride;
    return batch;
  }

  /** @type {(lines: Lines, batch?: Batch) => Batch} */
  fillLines(lines, batch = this.newBatch()) {
    return this.fill(batch, 0, Float32Array.from(lines.flat()), 3);
  }

  /** @param {ReturnType<Painter['link']>} shader @param {Batch} batch @param {Pose} pose */
  use({ program, uniform }, batch, pose) {
    const { gl, camera, canvas } = this;
    gl.useProgram(program);
    gl.bindVertexArray(batch.layout);
    gl.uniformMatrix4fv(uniform('toView'), false, camera.matrixFor(pose));
    gl.uniform2fv(uniform('lens'), camera.lens);
    gl.uniform2f(uniform('pixel'), 2 / canvas.width, 2 / canvas.height);
    gl.uniform1f(uniform('topSpeed'), this.topSpeed);
    return uniform;
  }

  /** @type {(mode: number, batch: Batch, pose: Pose, colour: Vec, nudges: Vec[]) => void} */
  draw(mode, batch, pose, colour, nudges) {
    const { gl } = this;
    const uniform = this.use(this.meshProgram, batch, pose);
    gl.uniform4fv(uniform('colour'), colour);
    gl.uniform1i(uniform('isShaded'), Number(mode === gl.TRIANGLES));
    gl.uniform1f(uniform('nearness'), mode === gl.LINES ? 0.997 : 1);
    gl.uniform1f(uniform('fading'), 1 / batch.fadesAt);
    gl.depthMask(colour[3] === 1);
    for (const nudge of nudges) {
      gl.uniform2fv(uniform('nudge'), nudge);
      if (batch.buffers[2]) gl.drawElements(mode, batch.count, gl.UNSIGNED_INT, 0);
      else gl.drawArrays(mode, 0, batch.count);
    }
  }

  /** @type {(batch: Batch, pose: Pose, colour: Vec) => void} */
  surface(batch, pose, colour) {
    this.draw(this.gl.TRIANGLES, batch, pose, colour, [[0, 0]]);
  }

  /**
   * WebGL's lines are one pixel wide, so a wider one is drawn several times.
   * @type {(batch: Batch, pose: Pose, colour: Vec, width?: number) => void}
   */
  lines(batch, pose, colour, width = 1) {
    const nudges = [[0, 0]];
    for (let i = 1; i < Math.round(width * this.density); i++) {
      const offset = i % 2 ? (i + 1) / 2 : -i / 2;
      nudges.push([offset, 0], [0, offset]);
    }
    this.draw(this.gl.LINES, batch, pose, colour, nudges);
  }

  /**
   * Lets nothing hide what `draw` draws.
   * @param {() => void} draw
   */
  throughAll(draw) {
    this.gl.disable(this.gl.DEPTH_TEST);
    draw();
    this.gl.enable(this.gl.DEPTH_TEST);
  }

  /** @type {(faces: Batch, edges: Batch) => Copier} */
  copier(faces, edges) {
    const { gl } = this;
    const buffer = gl.createBuffer();
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    for (const { layout } of [faces, edges]) {
      gl.bindVertexArray(layout);
      [2, 3].forEach((attribute, i) => {
        gl.enableVertexAttribArray(attribute);
        gl.vertexAttribPointer(attribute, 4, gl.FLOAT, false, 32, 16 * i);
        gl.vertexAttribDivisor(attribute, 1);
      });
    }
    return (copies, pose) => {
      const count = copies.length / 8;
      if (count === 0) return;
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.bufferData(gl.ARRAY_BUFFER, Float32Array.from(copies), gl.DYNAMIC_DRAW);
      gl.depthMask(true);
      for (const batch of [faces, edges]) {
        const areFaces = batch === faces;
        const uniform = this.use(this.copyProgram, batch, pose);
        gl.uniform1i(uniform('isShaded'), Number(areFaces));
        gl.uniform1f(uniform('brightness'), areFaces ? 1 : 0.42);
        gl.uniform1f(uniform('nearness'), areFaces ? 1 : 0.999);
        if (!areFaces) gl.drawArraysInstanced(gl.LINES, 0, batch.count, count);
        else gl.drawElementsInstanced(gl.TRIANGLES, batch.count, gl.UNSIGNED_INT, 0, count);
      }
    };
  }

  /** @type {(batch: Batch, count: number, pose: Pose, leastPixels: number) => void} */
  balls(batch, count, pose, leastPixels) {
    const { gl } = this;
    const uniform = this.use(this.ballProgram, batch, pose);
    gl.uniform1f(uniform('leastPixels'), leastPixels * this.density);
    gl.depthMask(true);
    gl.drawElements(gl.TRIANGLES, 6 * count, gl.UNSIGNED_INT, 0);
  }
}
