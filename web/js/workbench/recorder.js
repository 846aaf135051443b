// Notes what happens in the PC of exact_pc.js, with the time of everything. Each note names a class
// of tools/timeline/events.py or tools/lab/timeline.py, and then has that class's fields.
import { linesOf } from "./lines.js";

const PORT_SERIAL = 0x3f8;
const NEWLINE = 0x0a;
const [ESP, EBP] = [4, 5]; // among v86's registers
const APIC_REQUESTS = [16, 24]; // the words of the IRR, in v86's state of the local APIC
const LARGEST_PUSH = 256; // bytes; when ESP moves further, this may be another thread's stack
const MOST_NOTES_FOR_A_LINE = 120_000; // A probe switches threads up to 22,000 times between two.

export class Recorder {
  /** @type {unknown[][]} */
  #notes = [];
  #lastLineAt = 0;
  #isIrq = false;
  #isErrorKnown = true;
  #stack = 0;
  #cpu;
  #memory;
  #registers;
  #lines;
  #now;

  /**
   * @param {any} cpu v86's
   * @param {Uint8Array} memory
   * @param {ArrayBuffer} kernel
   * @param {() => number} now in ns
   */
  constructor(cpu, memory, kernel, now) {
    this.#cpu = cpu;
    this.#memory = new DataView(memory.buffer, memory.byteOffset, memory.length);
    this.#registers = new Uint32Array(memory.buffer, cpu.reg32.byteOffset, 8);
    this.#lines = linesOf(kernel);
    this.#now = () => Math.round(now());
  }

  /**
   * Call this before each instruction.
   * @returns {boolean} whether there is room to go on; an exception may repeat for ever
   */
  step() {
    const stack = this.#registers[ESP];
    if (Math.abs(stack - this.#stack) > LARGEST_PUSH)
      this.#notes.push(["Stack", stack, this.#now()]);
    this.#stack = stack;
    return this.#notes.length - this.#lastLineAt < MOST_NOTES_FOR_A_LINE;
  }

  /** @type {(address: number, value: number) => void} */
  write(address, value) {
    const at = address === PORT_SERIAL ? null : this.#writer();
    this.#notes.push(["Write", address >>> 0, value >>> 0, this.#now(), at]);
    if (address === PORT_SERIAL && value === NEWLINE) this.#lastLineAt = this.#notes.length;
  }

  /** @type {(irq: number, isHigh: boolean) => void} */
  line(irq, isHigh) {
    this.#notes.push(["Line", irq, isHigh, this.#now()]);
  }

  /** @param {() => number} runTimer The timer has fired if this sets a bit of the IRR. */
  watchApic(runTimer) {
    const { buffer, byteOffset } = this.#cpu.get_state_apic();
    const requests = () => new Uint32Array(buffer, byteOffset).subarray(...APIC_REQUESTS).join();
    const [before, result] = [requests(), runTimer()];
    if (requests() !== before) this.#notes.push(["ApicTimer", this.#now()]);
    return result;
  }

  takesIrq() {
    this.#isIrq = true;
  }

  /** @param {number[]} facts see tools/web/stepped_v86.py */
  takesVector([number, isSoftware, hasError, error]) {
    const why = this.#isIrq ? "irq" : isSoftware ? "software" : "exception";
    this.#notes.push(["Vector", number, why, this.#cpu.previous_ip[0] >>> 0,
      hasError && this.#isErrorKnown ? error >>> 0 : null, this.#now()]);
    [this.#isIrq, this.#isErrorKnown] = [false, true];
  }

  /** The next exception comes from recover() in chips.js, which makes its error code up. */
  givesUp() {
    this.#isErrorKnown = false;
  }

  reset() {
    this.#notes.push(["Reset", this.#now()]);
  }

  asJson() {
    return JSON.stringify(this.#notes);
  }

  /** TCC does not inline a header's function, such as out8. Its caller is of more interest. */
  #writer() {
    const address = this.#cpu.previous_ip[0] >>> 0;
    const next = this.#lines.findIndex(({ start }) => start > address);
    const isInHeader = this.#lines[next - 1]?.place?.path.endsWith(".h");
    const returnAt = this.#registers[EBP] + 4;
    return isInHeader && returnAt + 4 <= this.#memory.byteLength
      ? this.#memory.getUint32(returnAt, true) - 1 : address;
  }
}
