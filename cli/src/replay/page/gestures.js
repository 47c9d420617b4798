'use strict';
// Moves the camera by mouse, touch and keys.

/** @type {(canvas: HTMLCanvasElement, camera: Camera, redraw: () => void) => void} */
function steerByPointer(canvas, camera, redraw) {
  /** @type {Map<number, number[]>} */
  const pressed = new Map();
  canvas.addEventListener('pointerdown', (event) => {
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, [event.clientX, event.clientY]);
  });
  canvas.addEventListener('lostpointercapture', (event) => pressed.delete(event.pointerId));
  canvas.addEventListener('pointerup', (event) => pressed.delete(event.pointerId));
  canvas.addEventListener('contextmenu', (event) => event.preventDefault());

  canvas.addEventListener('pointermove', (event) => {
    const before = pressed.get(event.pointerId);
    if (!before) return;
    const now = [event.clientX, event.clientY];
    pressed.set(event.pointerId, now);
    const halfSide = Math.min(canvas.clientWidth, canvas.clientHeight) / 2;
    const [right, down] = now.map((value, i) => (value - before[i]) / halfSide);
    const other = [...pressed.values()].find((place) => place !== now);
    if (other) {
      /** @param {number[]} place */
      const gap = (place) => Math.max(Math.hypot(place[0] - other[0], place[1] - other[1]), 1);
      camera.magnify(gap(now) / gap(before));
      camera.pan(right / 2, down / 2);
    } else if (event.shiftKey || event.buttons > 1) {
      camera.pan(right, down);
    } else {
      camera.orbit(2 * right, 2 * down);
    }
    redraw();
  });

  canvas.addEventListener('wheel', (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    const isPinch = event.ctrlKey;  // As a touchpad reports one.
    camera.magnify(Math.exp(clamp(-pixels / (isPinch ? 100 : 500), -0.5, 0.5)));
    redraw();
  }, { passive: false });
}

/**
 * False if the key is not the camera's.
 * @type {(event: KeyboardEvent, camera: Camera) => boolean}
 */
function steerByKey({ key, shiftKey }, camera) {
  /** @type {Record<string, number[] | undefined>} */
  const ways = {
    ArrowLeft: [-0.1, 0], ArrowRight: [0.1, 0], ArrowUp: [0, -0.1], ArrowDown: [0, 0.1],
  };
  const way = ways[key];
  if (way && shiftKey) camera.pan(way[0], way[1]);
  else if (way) camera.orbit(way[0], way[1]);
  else if (key === '+' || key === '=') camera.magnify(1.2);
  else if (key === '-') camera.magnify(1 / 1.2);
  else if (key === 'r') camera.reset();
  else return false;
  return true;
}
