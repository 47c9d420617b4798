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

/** @type {(count: number, kind?: string) => string} */
const bodiesText = (count, kind = '') =>
  `${withCommas(count)} ${kind}${count === 1 ? 'body' : 'bodies'}`;

/** @type {(recording: Recording, topSpeed: number) => void} */
function describeRun({ scene, frames }, topSpeed) {
  document.title = `${scene.title} \u2013 fieldstep replay`;
  say(element('title'), scene.title);
  element('thinned').hidden = scene.thinned.length === 0;
  if (scene.thinned.length > 0) {
    say(element('thinned'), `To stay small, this page shows ${scene.thinned.join('; ')}.`);
  }
  const { step } = frames[frames.length - 1];
  element('cut').hidden = step === scene.lastStep;
  if (step !== scene.lastStep) {
    say(element('cut'), `Cut short at step ${withCommas(step)} of ${withCommas(scene.lastStep)}.`);
  }
  element('ramp').style.background = `linear-gradient(to right, ${SPEED_COLOURS.map(cssColour)})`;
  for (const tick of ['0', shortText(topSpeed / 2), `\u2265 ${shortText(topSpeed)}`]) {
    say(element('ticks').appendChild(document.createElement('span')), tick);
  }
}

/** @type {(holder: string, label: string, colour?: Vec) => [HTMLInputElement, HTMLElement]} */
function addSwitch(holder, label, colour) {
  const box = document.createElement('input');
  box.type = 'checkbox';
  box.checked = true;
  if (colour) box.style.accentColor = cssColour(colour);
  const words = document.createElement('span');
  const detail = document.createElement('small');
  words.append(`${label} `, detail);
  element(holder).appendChild(document.createElement('label')).append(box, words);
  return [box, detail];
}

/** @param {Layer} layer */
function addLayerSwitch(layer) {
  const [box, detail] = addSwitch('layers', layer.label, layer.colour);
  box.checked = Boolean(layer.solid || layer.sheer);
  box.disabled = !box.checked;
  return { layer, box, detail };
}

/** @type {(groups: Groups, redraw: () => void) => void} */
function connectGroups(groups, redraw) {
  groups.list.forEach(({ name, kind, count }, i) => {
    const [box, detail] = addSwitch('groups', name, GROUP_COLOURS[i % GROUP_COLOURS.length]);
    const details = { bodies: bodiesText(count), soft: bodiesText(count, 'soft '), rest: '' };
    say(detail, kind === 'emitter' ? kind : details[kind]);
    box.addEventListener('change', () => {
      groups.areShown[i] = box.checked;
      redraw();
    });
  });
  element('colouring').addEventListener('change', () => {
    groups.giveColours = input('colouring').value === 'group';
    element('scale').hidden = groups.giveColours;
    redraw();
  });
}

/**
 * Pauses at the time that the address asks for, as in #t=2.5. False if it asks for none.
 * @param {Player} player
 */
function seekToAddress(player) {
  const asked = parseFloat(new URLSearchParams(location.hash.slice(1)).get('t') || '');
  if (!Number.isNaN(asked)) player.seek(asked);
  return !Number.isNaN(asked);
}

/** @type {(player: Player, frame: Frame) => void} */
function showPlayhead({ recording: { start, end }, isPlaying }, frame) {
  const decimals = end > start ? clamp(2 - Math.floor(Math.log10(end - start)), 2, 12) : 2;
  say(element('clock'), `${frame.time.toFixed(decimals)} s, step ${withCommas(frame.step)}`);
  say(element('count'), bodiesText(frame.bodies));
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
  on('back', 'click', () => player.step(-1));
  on('forward', 'click', () => player.step(1));
  on('scrub', 'input', () => player.seek(start + (end - start) * input('scrub').valueAsNumber));
  on('rate', 'change', () => { player.rate = Number(input('rate').value); });
  on('follow', 'change', () => { camera.follows = input('follow').checked; });
  on('reset', 'click', () => camera.reset());
  element('layers').addEventListener('change', redraw);

  input('follow').checked = camera.follows;
  for (const id of ['back', 'play', 'forward', 'scrub', 'rate']) input(id).disabled = end === start;
  for (const factor of [0.1, 0.25, 0.5, 1, 2, 4]) {
    const rate = factor * player.rate;
    element('rate').append(new Option(`${shortText(rate)}\u00d7`, `${rate}`, false, factor === 1));
  }

  window.addEventListener('hashchange', () => seekToAddress(player) && redraw());

  // A control that was used by mouse or touch hands the keys back to the picture.
  let isPointing = false;
  document.addEventListener('pointerdown', () => { isPointing = true; });
  for (const type of ['change', 'click']) {
    document.addEventListener(type, ({ target }) => {
      const opensMenu = type === 'click' && target instanceof HTMLSelectElement;
      if (isPointing && !opensMenu && target instanceof HTMLElement) target.blur();
    });
  }
  document.addEventListener('keydown', (event) => {
    const { key, target } = event;
    isPointing = false;
    const takesArrows = target === element('scrub') || target instanceof HTMLSelectElement;
    const isForControl = target !== document.body && (takesArrows ? /^Arrow/ : /^ $/).test(key);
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
  describeRun(recording, topSpeed);

  const canvas = /** @type {HTMLCanvasElement} */ (element('view'));
  const camera = new Camera(scene);
  const painter = new Painter(canvas, camera, topSpeed);
  const player = new Player(recording);
  const groups = new Groups(scene);
  const switches = [
    ...bodyLayers(painter, recording, groups),
    ...softLayers(painter, recording, groups),
    ...trailLayers(painter, recording, groups),
    ...jointLayers(painter, scene),
    ...colliderLayers(painter, scene),
    ...cellLayers(painter, scene),
    ...gridLayers(painter, scene),
    ...fieldLayers(painter, scene),
  ].map(addLayerSwitch);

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
  connectGroups(groups, redraw);
  steerByPointer(canvas, camera, redraw);
  window.addEventListener('resize', redraw);
  canvas.addEventListener('webglcontextlost',
    () => showProblem('The browser took its graphics away. Reload the page.'));

  const isStill = matchMedia('(prefers-reduced-motion: reduce)').matches;
  if (!seekToAddress(player) && !isStill) player.toggle();
  draw();
}

document.addEventListener('DOMContentLoaded', () => {
  try {
    startReplay();
  } catch (error) {
    showProblem(error instanceof Error ? error.message : String(error));
  }
});
