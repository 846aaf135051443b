// Makes v86's chips behave as a PC's do, all on one clock. This file needs no page, so a worker can
// use it. It reaches beyond v86's declared interface; the tests check that against each version.

/**
 * @typedef {() => number} Now the PC's clock, in ms since the PC was switched on
 * @typedef {object} Cpu
 * @property {{rtc: Rtc, pit: Pit, vga: Vga, acpi?: object}} devices
 * @property {Ports} io
 * @property {Uint8Array} apic_enabled
 * @property {Uint8Array} acpi_enabled whether a line's changes reach the I/O APIC too
 * @property {() => Uint8Array} get_state_ioapic begins with the low half of each input's entry
 * @property {(line: number) => void} device_raise_irq
 * @property {(line: number) => void} device_lower_irq
 * @property {() => number} main_loop runs for about 1 ms, and returns how many ms it may then sleep
 * @property {(hasAcpi: boolean, now: number) => number} run_hardware_timers
 * @property {Int32Array} instruction_pointer
 * @property {Int32Array} previous_ip where the instruction that is running began
 * @property {Uint32Array} instruction_counter
 * @property {() => void} reboot_internal
 * @property {{exports: Record<string, (...numbers: number[]) => void>}} wm its WebAssembly
 * @typedef {object} Ports
 * @property {(port: number, device: object, read: () => number) => void} register_read
 * @property {(port: number, device: object, write: (byte: number) => void) => void} register_write
 * @typedef {object} Rtc
 * @property {() => number} timer
 * @property {(byte: number) => void} cmos_port_write
 * @typedef {object} Pit
 * @property {Uint8Array} counter_mode
 * @property {Uint32Array} counter_reload
 * @property {Uint32Array} counter_start_value
 * @property {(channel: number, byte: number) => void} counter_write
 * @property {(channel: number, now: number) => number} get_counter_value
 * @property {(channel: number, now: number) => boolean} did_rollover
 * @property {(command: number) => void} port43_write
 * @typedef {object} Vga
 * @property {() => number} port3DA_read
 * @property {() => void} text_mode_redraw
 * @property {boolean} graphical_mode
 * @typedef {{v86: {cpu: Cpu, constructor: {microtick: Now}}}} Insides
 */

const PORT_VGA_STATUS = 0x3da;
const STATUS_NO_PICTURE = 0x01;
const STATUS_RETRACE = 0x08;
const FRAME_MS = 800 * 449 / 25175; // mode 13h sends 25,175 dots a millisecond: 70.086 Hz
// A VGA raises the bit for 2 of its 449 lines. The clock can move by 1 ms in one step, and a kernel
// would miss so short a pulse. Here the pulse lasts for all 49 lines that have no picture.
const RETRACE_MS = FRAME_MS * 49 / 449;

const PORT_RTC_DATA = 0x71;
const MS_PER_SECOND = 1000;

const PORT_PIT_COMMAND = 0x43;
const PIT_PORTS = [0x40, 0x41, 0x42, PORT_PIT_COMMAND];
const PIT_ACCESS = 0x30; // these bits of a command are 0 in a latch command
const PIT_LONGEST_PERIOD = 65536;
const PORT_B = 0x61;
const B_CHANNEL_2_OUTPUT = 0x20;
const SPEAKER_CHANNEL = 2;
export const PIT_SQUARE_WAVE = 3;
const NOTHING_ANSWERS = 0xff;

const OFFSET_IN_PAGE = 0xfff;

const IRQ_PIT = 0;
const PIT_IOAPIC_INPUT = 2;
const ENTRY_MASKED = 1 << 16;

/**
 * Where a CPU raises exception 13 for a bad selector or gate, v86 often gives up and throws. It
 * also knows no double fault, and raises exceptions until its own stack overflows. This raises the
 * missing exception. If that fails too, a real CPU would have had a triple fault.
 * @param {Cpu} cpu
 * @param {unknown} error that the CPU threw
 * @returns {boolean} whether the CPU can go on; if not, it stands at the instruction that failed
 */
export function recover(cpu, error) {
  const names = ["RuntimeError", "RangeError", "InternalError"]; // the last is Firefox's
  if (!(error instanceof Error && names.includes(error.name))) throw error;
  const address = cpu.instruction_pointer[0] = cpu.previous_ip[0];
  try {
    cpu.wm.exports.trigger_gp_jit(0, address & OFFSET_IN_PAGE);
    cpu.wm.exports.exit_jit();
    return true;
  } catch {
    cpu.instruction_pointer[0] = address;
    return false;
  }
}

/** @param {object} pc a V86 that has sent "emulator-loaded" */
export function cpuOf(pc) {
  return /** @type {Insides} */ (pc).v86.cpu;
}

/**
 * v86 raises the retrace bit at each of the browser's repaints, and drops it at the next read.
 * @param {Cpu} cpu
 * @param {Now} now
 */
function fitRetrace({ io, devices: { vga } }, now) {
  io.register_read(PORT_VGA_STATUS, vga, () => {
    const noPicture = vga.port3DA_read() & STATUS_NO_PICTURE; // also resets the attribute port
    return now() % FRAME_MS < RETRACE_MS ? STATUS_RETRACE | STATUS_NO_PICTURE : noPicture;
  });
}

/**
 * v86's RTC follows Date.now(), which runs on while the PC stands still.
 * @param {Cpu} cpu
 * @param {Now} now
 * @param {number} time
 */
function fitRtc({ io, devices: { rtc } }, now, time) {
  // v86 says "update in progress" just before each whole second of now(), so the two must agree.
  const start = time - time % MS_PER_SECOND;
  const date = () => start + now();
  Object.defineProperty(rtc, "rtc_time", { get: date, set() {} });

  /**
   * The RTC's interrupts are planned and raised by code that asks Date.now() itself.
   * @template T
   * @param {() => T} action
   */
  function withThisDate(action) {
    const browsersDate = Date.now;
    Date.now = date;
    try {
      return action();
    } finally {
      Date.now = browsersDate;
    }
  }
  const timer = rtc.timer.bind(rtc);
  rtc.timer = () => withThisDate(timer);
  io.register_write(PORT_RTC_DATA, rtc, (byte) => withThisDate(() => rtc.cmos_port_write(byte)));
}

/**
 * v86's PM timer never steps back, and v86 has already read it once by the browser's clock. So the
 * timer would stand still, and the BIOS with it, for as long as the page has been open.
 * @param {Cpu} cpu
 */
function restartPmTimer({ devices: { acpi } }) {
  if (!acpi) return;
  Object.assign(acpi, { last_timer: 0, timer_last_value: 0, timer_imprecision_offset: 0 });
}

/**
 * A divisor of 0 means 65,536. v86 takes it for 65,535, and so gains a count at each reload.
 * @param {Cpu} cpu
 */
function fitLongestPeriod({ devices: { pit } }) {
  const reloads = pit.counter_reload = Uint32Array.from(pit.counter_reload);
  const starts = pit.counter_start_value = Uint32Array.from(pit.counter_start_value);
  const write = pit.counter_write.bind(pit);
  pit.counter_write = (channel, byte) => {
    reloads[channel] %= PIT_LONGEST_PERIOD;
    write(channel, byte);
    const isTakenFor65535 = byte === 0 && reloads[channel] === PIT_LONGEST_PERIOD - 1;
    if (isTakenFor65535) reloads[channel] = starts[channel] = PIT_LONGEST_PERIOD;
  };
}

/**
 * In v86, the output of the PIT's channel 2 rises once and stays high, whatever the mode.
 * @param {Cpu} cpu
 * @param {Now} now
 */
function fitSquareWave({ io, devices: { pit } }, now) {
  io.register_read(PORT_B, pit, () => {
    const isHigh = pit.counter_mode[SPEAKER_CHANNEL] === PIT_SQUARE_WAVE
      ? pit.get_counter_value(SPEAKER_CHANNEL, now()) > pit.counter_reload[SPEAKER_CHANNEL] / 2
      : pit.did_rollover(SPEAKER_CHANNEL, now());
    return isHigh ? B_CHANNEL_2_OUTPUT : 0;
  });
}

/**
 * @param {Cpu} cpu
 * @param {(latch: () => void) => void} onLatch gets each latch command, and must carry it out
 */
export function watchPitLatch({ io, devices: { pit } }, onLatch) {
  io.register_write(PORT_PIT_COMMAND, pit, (command) => {
    if (command & PIT_ACCESS) pit.port43_write(command);
    else onLatch(() => pit.port43_write(command));
  });
}

/**
 * v86 starts with the local APIC off, and wires the PIT to input 0 of the I/O APIC. A PC wires the
 * PIT to input 2.
 * @param {Cpu} cpu
 */
export function fitApics(cpu) {
  cpu.apic_enabled[0] = cpu.acpi_enabled[0];
  if (!cpu.acpi_enabled[0]) return;

  function isPitRouted() {
    const { buffer, byteOffset } = cpu.get_state_ioapic();
    return !(new Uint32Array(buffer, byteOffset)[PIT_IOAPIC_INPUT] & ENTRY_MASKED);
  }

  for (const name of /** @type {const} */ (["device_raise_irq", "device_lower_irq"])) {
    const change = cpu[name];
    cpu[name] = (line) => {
      if (line !== IRQ_PIT) return change(line);
      cpu.acpi_enabled[0] = 0;
      change(IRQ_PIT);
      cpu.acpi_enabled[0] = 1;
      // v86 also gives this change to the 8259's cascade input, so it is made only when needed.
      if (isPitRouted()) change(PIT_IOAPIC_INPUT);
    };
  }
}

/**
 * Call once, before the PC runs. v86's WebAssembly must have been given `now` as `env.microtick`.
 * v86 keeps one clock for all its PCs, so only the PC that was fitted last may run.
 * @param {object} pc a V86 that has sent "emulator-loaded"
 * @param {Now} now
 * @param {number} time what the RTC starts at, in ms since 1970; it shows UTC
 */
export function fitChips(pc, now, time) {
  /** @type {Insides} */ (pc).v86.constructor.microtick = now;
  const cpu = cpuOf(pc);
  fitRetrace(cpu, now);
  fitRtc(cpu, now, time);
  restartPmTimer(cpu);
  fitLongestPeriod(cpu);
  fitSquareWave(cpu, now);
  fitApics(cpu);
}

/**
 * Takes the PIT out, as QEMU's `-machine pit=off` does. Call before the PC runs.
 * @param {object} pc
 */
export function removePit(pc) {
  const { io, devices: { pit } } = cpuOf(pc);
  for (const port of PIT_PORTS) {
    io.register_read(port, pit, () => NOTHING_ANSWERS);
    io.register_write(port, pit, () => {});
  }
}
