'use strict';

/** Which group each point is of, which groups are shown, and whether they give the colours. */
class Groups {
  /** @param {Scene} scene */
  constructor({ groups, lasting }) {
    this.list = groups;
    this.areShown = groups.map(() => true);
    this.giveColours = false;
    this.ofLasting = new Uint8Array(lasting);
    let next = 0;
    groups.forEach(({ points }, group) => this.ofLasting.fill(group, next, (next += points)));
  }

  /** @type {(frame: Frame, point: number) => number} */
  of(frame, point) {
    const emitted = point - this.ofLasting.length;
    if (emitted < 0) return this.ofLasting[point];
    return Math.min(frame.groups[emitted], this.list.length - 1);
  }

  /** @type {(frame: Frame, point: number) => boolean} */
  shows(frame, point) {
    return this.areShown[this.of(frame, point)];
  }

  /**
   * What the shaders colour a point by: its speed, or from -1 down, its group.
   * @type {(frame: Frame, point: number) => number}
   */
  shadeOf(frame, point) {
    return this.giveColours ? -1 - this.of(frame, point) : frame.points[4 * point + 3];
  }
}
