// The PC on which an answer is checked. It runs on exact time, as QEMU does with -icount: every
// instruction takes a known time, and an interrupt can come after any of them. The CPU, the 8259s
// and the APICs are v86's (see processor.js). The other chips are in exact_chips.js.
import { recover } from "../chips.js";
import { baseName } from "./course.js";
import { Keyboard, Pit, Rtc, SerialPorts, Vga } from "./exact_chips.js";
import { linesOf, placeAt } from "./lines.js";
import { NOTHING_ANSWERS } from "./processor.js";
import { Recorder } from "./recorder.js";

const KERNEL_START = 1 << 20;
const NS_PER_MS = 1e6;
const INTERRUPTS_ON = 1 << 9;
const PIC_PORTS = [0x20, 0x21, 0xa0, 0xa1, 0x4d0, 0x4d1];
const APIC_PAGES = [0xfec00, 0xfee00];
const PORT_SERIAL = 0x3f8;
const NEWLINE = 0x0a;
const MOST_WRITES = 4096; // in one call of run()

const MOV_STORE = 0x89;
const MOV_LOAD = 0x8b;
const OPERAND_BITS = 0xc7; // of the byte after the opcode; the other three name a register
const [NEAR_EBP, FAR_FROM_EBP, FIRST_REGISTER] = [0x45, 0x85, 0xc0];

/**
 * TCC keeps every local variable on the stack, where GCC would use a register. The moves that this
 * costs take no time here, or an answer that is quick enough for `make lab` could be too slow.
 * @param {number} opcode
 * @param {number} operands
 */
function movesLocalVariable(opcode, operands) {
  const operand = operands & OPERAND_BITS;
  return (opcode === MOV_LOAD || opcode === MOV_STORE)
    && (operand === NEAR_EBP || operand === FAR_FROM_EBP || operand >= FIRST_REGISTER);
}

export class ExactPc {
  now = 0; // ns since power-on
  /** @type {number[]} an address and a value for each write */
  #writes = [];
  #until = 0;
  #due = 0; // when a chip next has something to do
  #wasReset = false;
  #kernel;
  #answerStart; // The answer's code is linked last.
  #instructionNs;
  #v86;
  #cpu;
  #keyboard;
  /** @type {import("./exact_chips.js").Chip[]} */
  #chips;
  #chipAt;
  /** @type {Recorder | null} */
  recorder = null;

  /**
   * @param {import("./processor.js").Processor} processor is taken from the PC before this one
   * @param {ArrayBuffer} kernel starts at once, with no BIOS
   * @param {number} instructionNs
   * @param {boolean} isRecorded for a timeline
   */
  constructor(processor, kernel, instructionNs, isRecorded) {
    this.#kernel = kernel;
    this.#answerStart = linesOf(kernel)[0]?.start ?? Infinity;
    this.#instructionNs = instructionNs;
    this.#v86 = processor.exports;
    const cpu = this.#cpu = processor.cpu;
    this.memory = processor.boot(kernel, {
      microtick: () => this.#milliseconds(),
      io_port_read8: this.#readPort.bind(this),
      io_port_write8: this.#writePort.bind(this),
      io_port_write16: this.#note.bind(this),
      io_port_write32: this.#note.bind(this),
      mmap_write8: this.#writeRegister.bind(this),
      mmap_write32: this.#writeRegister.bind(this),
      takes_irq: () => this.recorder?.takesIrq(),
      takes_vector: (...facts) => this.recorder?.takesVector(facts),
    });
    if (isRecorded) this.recorder = new Recorder(cpu, this.memory, kernel, () => this.now);

    /** @type {import("./exact_chips.js").Board} */
    const board = {
      now: () => this.now,
      setIrq: (line, isHigh) => {
        this.recorder?.line(line, isHigh);
        if (isHigh) cpu.device_raise_irq(line);
        else cpu.device_lower_irq(line);
      },
    };
    this.#keyboard = new Keyboard(board);
    this.#chips = [this.#keyboard, ...[SerialPorts, Pit, Rtc, Vga].map((Kind) => new Kind(board))];
    this.#chipAt = new Map(this.#chips.flatMap((chip) => chip.ports.map((port) => [port, chip])));
  }

  /**
   * Runs until a line has been printed, the CPU has stopped for good, or the time has come.
   * @param {number} until in ns since power-on
   * @returns {Uint32Array} an address and a value for each write to a chip
   */
  run(until) {
    this.#until = until;
    this.#due = 0; // A key may have been pressed.
    while (!this.#wasReset) {
      try {
        this.#execute();
        break;
      } catch (error) {
        this.recorder?.givesUp();
        this.#wasReset = !recover(this.#cpu, error);
        if (this.#wasReset) this.recorder?.reset();
      }
    }
    return Uint32Array.from(this.#writes.splice(0));
  }

  /** The fields of Cpu in tools/lab/machine.py. */
  state() {
    const cpu = this.#cpu;
    return {
      eip: cpu.instruction_pointer[0] >>> 0,
      eflags: cpu.flags[0],
      halted: Boolean(cpu.in_hlt[0]),
      was_reset: this.#wasReset,
      idt_base: cpu.idtr_offset[0] >>> 0,
      idt_limit: cpu.idtr_size[0],
    };
  }

  /** @param {string} letter */
  press(letter) {
    this.#keyboard.press(letter);
  }

  /** @param {number} address */
  sourceLine(address) {
    const place = placeAt(this.#kernel, address);
    return place ? `${baseName(place.path)}:${place.line}` : "";
  }

  #execute() {
    // v86's own views of its registers are proxies, which are too slow for this loop.
    const [eip, lastEip, flags] = ["instruction_pointer", "previous_ip", "flags"].map((name) =>
      new Uint32Array(this.memory.buffer, this.#cpu[name].byteOffset, 1));
    const [isHalted, is32Bit] = ["in_hlt", "is_32"].map((name) =>
      new Uint8Array(this.memory.buffer, this.#cpu[name].byteOffset, 1));
    const { memory, recorder } = this;
    const runInstruction = this.#v86.run_instruction;
    while (this.now < this.#until) {
      if (recorder && !recorder.step()) return;
      if (this.now >= this.#due) this.#runTimers();
      if (isHalted[0]) {
        if (!(flags[0] & INTERRUPTS_ON)) return;
        this.now = Math.min(this.#due, this.#until);
        continue;
      }
      const address = lastEip[0] = eip[0];
      if (address < KERNEL_START || address >= memory.length) return; // The CPU has run off.
      eip[0] = address + 1;
      const opcode = memory[address];
      if (address < this.#answerStart || !movesLocalVariable(opcode, memory[address + 1]))
        this.now += this.#instructionNs;
      runInstruction(opcode | is32Bit[0] << 8);
    }
  }

  #runTimers() {
    for (const chip of this.#chips) if (this.now >= chip.due) chip.ring();
    const runApic = () => this.#v86.apic_timer(this.#milliseconds());
    const apicMs = this.recorder ? this.recorder.watchApic(runApic) : runApic();
    const apicWait = Math.max(1, Math.ceil(apicMs * NS_PER_MS));
    this.#due = Math.min(this.now + apicWait, ...this.#chips.map((chip) => chip.due));
    this.#v86.handle_irqs();
  }

  /** v86 makes the TSC from this, and rounds down. The half keeps every nanosecond whole. */
  #milliseconds() {
    return (this.now + 0.5) / NS_PER_MS;
  }

  /** @param {number} port */
  #readPort(port) {
    const chip = this.#chipAt.get(port);
    if (chip === this.#keyboard) this.#due = 0; // The read may make room for another byte.
    return (chip?.read(port) ?? NOTHING_ANSWERS) & 0xff;
  }

  /**
   * @param {number} port
   * @param {number} value
   */
  #writePort(port, value) {
    this.#note(port, value);
    if (PIC_PORTS.includes(port)) this.#v86.write_port(port, value);
    else this.#chipAt.get(port)?.write(port, value);
  }

  /**
   * @param {number} address
   * @param {number} value
   */
  #writeRegister(address, value) {
    if (!APIC_PAGES.includes(address >>> 12)) return;
    this.#note(address, value);
    this.#v86.write_register(address, value);
  }

  /**
   * @param {number} address
   * @param {number} value
   */
  #note(address, value) {
    this.recorder?.write(address, value);
    const count = this.#writes.push(address, value) / 2;
    if (address !== PORT_SERIAL) this.#due = 0; // The write may have set a timer.
    else if (value === NEWLINE) this.#until = 0;
    if (count >= MOST_WRITES) this.#until = 0;
  }
}
