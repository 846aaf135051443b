// The PC's own time. It never runs ahead of the browser's clock, and it moves only as far as the
// PC's work or sleep accounts for. So a busy browser makes the PC slow, but does not make it miss a
// tick, a retrace or midnight. All times are in milliseconds.
import { watchPitLatch } from "./chips.js";

// The most that each of these can take. Any computer is faster, and so the PC catches up.
const INSTRUCTION = 0.00001;
const READING = 0.004;
const MOST_BEHIND = 100; // time that is lost beyond this is never made up

// v86 looks at its timers after each batch of instructions, which would make interrupts late.
const BATCH_INSTRUCTIONS = 100_003;
const LONGEST_BATCH = 0.1;
// A compiled loop cannot be cut short. So time slows down while a timer waits for the batch to end.
const OVERDUE_READING = 0.0002;
// A program latches the PIT and then reads another counter, to compare the two at one moment. If a
// batch ends between them, v86's own readings would put 12 µs there, which is 14 counts of the PIT.
// So the readings that closely follow a latch take almost no time. Their work is counted later.
const READINGS_AFTER_LATCH = 8;
const READING_AFTER_LATCH = 0.00001;

export class Clock {
  #now = 0;
  #start = performance.now(); // the browser's time at which this clock would have been 0
  #batchEnd = 0;
  #nextTimer = 0; // when the next timer is due, as far as v86 knew at the start of the batch
  /** @type {Uint32Array} v86's count of instructions, which wraps */
  #instructions = new Uint32Array(1);
  #counted = 0;
  #quickReadings = 0; // how many of READINGS_AFTER_LATCH are left

  /** Only the running PC may ask, since a reading takes time. */
  now = () => {
    const work = (this.#instructions[0] - this.#counted >>> 0) * INSTRUCTION;
    if (this.#quickReadings > 0 && work < LONGEST_BATCH) {
      this.#quickReadings--;
      this.#advance(READING_AFTER_LATCH);
      return this.#now;
    }
    this.#quickReadings = 0;
    this.#advance(work + (this.#now < this.#nextTimer ? READING : OVERDUE_READING));
    if (this.#now >= this.#batchEnd) this.#instructions[0] += BATCH_INSTRUCTIONS; // ends the batch
    this.#counted = this.#instructions[0];
    return this.#now;
  };

  /**
   * Call once, before the PC runs.
   * @param {import("./chips.js").Cpu} cpu
   */
  drive(cpu) {
    const { main_loop: run, run_hardware_timers: lookAtTimers } = cpu;
    let sleep = 0;
    this.#instructions = cpu.instruction_counter;
    this.#counted = this.#instructions[0];
    this.#start = performance.now() - this.#now;
    watchPitLatch(cpu, (latch) => {
      this.#quickReadings = 0; // or time would stand still in a loop of latches
      latch();
      this.#quickReadings = READINGS_AFTER_LATCH;
    });
    cpu.run_hardware_timers = (hasAcpi, now) => {
      const wait = lookAtTimers.call(cpu, hasAcpi, now);
      this.#nextTimer = now + wait;
      this.#batchEnd = now + Math.min(wait, LONGEST_BATCH);
      return wait;
    };
    cpu.main_loop = () => {
      this.#advance(sleep);
      sleep = Math.max(0, run());
      return this.#start + this.#now + sleep - performance.now();
    };
  }

  /** @param {number} step the most to move on by */
  #advance(step) {
    const elapsed = performance.now() - this.#start;
    this.#now = Math.max(this.#now, Math.min(this.#now + step, elapsed));
    this.#start += Math.max(0, elapsed - this.#now - MOST_BEHIND);
  }
}
