'use strict';

/** The playhead, in the run's seconds. */
class Player {
  /** @param {Recording} recording */
  constructor(recording) {
    this.recording = recording;
    this.time = recording.start;
    this.isPlaying = false;
    this.lastTick = 0;
    // Real time, unless the run would then be over in a blink or last for minutes.
    const length = recording.end - recording.start;
    this.rate = length > 0 && (length < 1 || length > 60) ? roundNumber(length / 20) : 1;
  }

  toggle() {
    const { start, end } = this.recording;
    this.isPlaying = !this.isPlaying && end > start;
    if (this.isPlaying && this.time >= end) this.time = start;
    this.lastTick = performance.now();
  }

  /**
   * Pauses there.
   * @param {number} time
   */
  seek(time) {
    this.isPlaying = false;
    this.time = clamp(time, this.recording.start, this.recording.end);
  }

  /**
   * To the next recorded frame, or with -1 the one before.
   * @param {number} way
   */
  step(way) {
    const { times } = this.recording;
    const [earlier, , part] = bracket(times, this.time);
    this.seek(times[clamp(way < 0 && part > 0 ? earlier : earlier + way, 0, times.length - 1)]);
  }

  tick() {
    if (!this.isPlaying) return;
    const { start, end } = this.recording;
    const now = performance.now();
    const seconds = Math.min((now - this.lastTick) / 1000, 0.5);  // A hidden tab does not tick.
    this.lastTick = now;
    this.time = this.time >= end ? start : Math.min(this.time + seconds * this.rate, end);
  }
}

/**
 * False if the key is not the player's.
 * @type {(event: KeyboardEvent, player: Player) => boolean}
 */
function playByKey({ key }, player) {
  if (key === ' ') player.toggle();
  else if (key === ',' || key === '.') player.step(key === ',' ? -1 : 1);
  else if (key === 'Home' || key === 'End') player.seek(key === 'Home' ? -Infinity : Infinity);
  else return false;
  return true;
}
