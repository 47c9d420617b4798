'use strict';
// Ties the page's controls to the picture. Text from the scene goes in as text only.

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const input = (id) => /** @type {HTMLInputElement} */ (element(id));
/** @param {Vec} colour */
const cssColour = (colour) => `rgb(${colour.map((part) => Math.round(255 * part))})`;
/** @param {number} count */
const withCommas = (count) => count.toLocaleString('en');

/** @type {(holder: Element, text: string) => void} */
function say(holder, text) {
  if (holder.textContent !== text) holder.textContent = text;
}

/** @param {string} cause */
function showProblem(cause) {
  say(element('problem'), `The replay cannot be drawn. ${cause}`);
  element('problem').hidden = false;
}

/** @type {(scene: Scene, topSpeed: number) => void} */
function describeRun(scene, topSpeed) {
  document.title = `${scene.title} \u2013 fieldstep replay`;
  say(element('title'), scene.title);
  element('thinned').hidden = scene.thinned.length === 0;
  if (scene.thinned.length > 0) {
    const limits = `${scene.mostBytes / 1e6} MB and ${withCommas(scene.mostFrames)} frames`;
    say(element('thinned'), `Thinned to fit in ${limits}. It shows ${scene.thinned.join('; ')}.`);
  }
  element('ramp').style.background = `linear-gradient(to right, ${SPEED_COLOURS.map(cssColour)})`;
  for (const tick of ['0', shortText(topSpeed / 2), `\u2265 ${shortText(topSpeed)}`]) {
    say(element('ticks').appendChild(document.createElement('span')), tick);
  }
}

/** @param {Layer} layer */
function addSwitch(layer) {
  const box = document.createElement('input');
  box.type = 'checkbox';
  box.checked = Boolean(layer.solid || layer.sheer);
  box.disabled = !box.checked;
  if (layer.colour) box.style.accentColor = cssColour(layer.colour);
  const words = document.createElement('span');
  const detail = document.createElement('small');
  words.append(`${layer.label} `, detail);
  element('layers').appendChild(document.createElement('label')).append(box, words);
  return { layer, box, detail };
}

/** @type {(player: Player, frame: Frame) => void} */
function showPlayhead({ recording: { start, end }, isPlaying }, frame) {
  const decimals = end > start ? clamp(2 - Math.floor(Math.log10(end - start)), 2, 12) : 2;
  say(element('clock'), `${frame.time.toFixed(decimals)} s, step ${withCommas(frame.step)}`);
  say(element('count'), frame.bodies === 1 ? '1 body' : `${withCommas(frame.bodies)} bodies`);
  say(element('play'), isPlaying ? 'Pause' : 'Play');
  input('scrub').value = String(end > start ? (frame.time - start) / (end - start) : 0);
}

/** @type {(player: Player, camera: Camera, redraw: () => void) => void} */
function connectControls(player, camera, redraw) {
  const { start, end } = player.recording;
  /** @type {(id: string, type: string, act: () => void) => void} */
  const on = (id, type, act) => element(id).addEventListener(type, () => {
    act();
    redraw();
  });
  on('play', 'click', () => player.toggle());
  on('scrub', 'input', () => player.seek(start + (end - start) * input('scrub').valueAsNumber));
  on('rate', 'change', () => { player.rate = Number(input('rate').value); });
  on('follow', 'change', () => { camera.follows = input('follow').checked; });
  on('reset', 'click', () => camera.reset());
  element('layers').addEventListener('change', redraw);

  input('follow').checked = camera.follows;
  for (const id of ['play', 'scrub', 'rate']) input(id).disabled = end === start;
  for (const factor of [0.1, 0.25, 0.5, 1, 2, 4]) {
    const rate = factor * player.rate;
    element('rate').append(new Option(`${shortText(rate)}\u00d7`, `${rate}`, false, factor === 1));
  }

  document.addEventListener('keydown', (event) => {
    const { key, target } = event;
    const ownKeys = target === element('scrub') ? /^Arrow/ : /^ $/;
    const isForControl =
      target === element('rate') || (target !== document.body && ownKeys.test(key));
    if (isForControl || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!steerByKey(event, camera) && !playByKey(event, player)) return;
    event.preventDefault();
    redraw();
  });
}

function startReplay() {
  const recording = readRecording();
  const { scene } = recording;
  const topSpeed = recording.topSpeed();
  describeRun(scene, topSpeed);

  const canvas = /** @type {HTMLCanvasElement} */ (element('view'));
  const camera = new Camera(scene);
  const painter = new Painter(canvas, camera, topSpeed);
  const player = new Player(recording);
  const switches = [
    ...ballLayers(painter, recording),
    ...softLayers(painter, scene),
    ...trailLayers(painter, recording),
    ...colliderLayers(painter, scene),
    ...gridLayers(painter, scene),
    ...fieldLayers(painter, scene),
  ].map(addSwitch);

  let isDue = false;
  const redraw = () => {
    if (!isDue) requestAnimationFrame(draw);
    isDue = true;
  };
  function draw() {
    isDue = false;
    player.tick();
    const frame = recording.at(player.time);
    painter.begin(frame);
    const layers = switches.filter(({ box }) => box.checked).map(({ layer }) => layer);
    for (const { solid } of layers) if (solid) solid(frame);
    for (const { sheer } of layers) if (sheer) sheer(frame);
    for (const { layer, detail } of switches) if (layer.detail) say(detail, layer.detail());
    showPlayhead(player, frame);
    if (player.isPlaying) redraw();
  }

  connectControls(player, camera, redraw);
  steerByPointer(canvas, camera, redraw);
  window.addEventListener('resize', redraw);
  canvas.addEventListener('webglcontextlost',
    () => showProblem('The browser took its graphics away. Reload the page.'));

  const asked = parseFloat(new URLSearchParams(location.hash.slice(1)).get('t') || '');
  if (!Number.isNaN(asked)) player.seek(asked);
  else if (!matchMedia('(prefers-reduced-motion: reduce)').matches) player.toggle();
  draw();
}

document.addEventListener('DOMContentLoaded', () => {
  try {
    startReplay();
  } catch (error) {
    showProblem(error instanceof Error ? error.message : String(error));
  }
});
