// The emulated PC. Only this file and chips.js know v86.
import { V86 } from "../machine/libv86.js";
import { cpuOf, fitChips, PIT_SQUARE_WAVE, recover, removePit } from "./chips.js";
import { Clock } from "./clock.js";

const MEMORY_BYTES = 32 << 20;
const VIDEO_BYTES = 1 << 20;
const DEAD_SLEEP_MS = 100; // as long as v86 sleeps when its CPU has halted for good
const PIT_HZ = 1193182;

/**
 * @typedef {object} Boot
 * @property {ArrayBuffer} kernel
 * @property {string} commandLine
 * @property {ArrayBuffer | null} sprite the first Multiboot module
 * @property {number} time what the RTC starts at, in ms since 1970; it shows UTC
 * @property {string[]} [without] the parts to leave out of the PC: "pit", "acpi"
 * @property {(line: string) => void} onLine gets each line of the kernel's report
 * @property {(hz: number) => void} onTone gets the speaker's pitch, or 0 for silence
 * @property {() => void} onReset called when the kernel resets the PC
 */

/**
 * An event that v86's declared interface lacks.
 * @typedef {object} Speaker
 * @property {(event: "pcspeaker-update", listener: (pit: number[]) => void) => void} add_listener
 */

export class Machine {
  /** @type {V86 | null} */
  #pc = null;
  #boots = 0;
  #lastBoot = Promise.resolve();

  /**
   * @param {import("./download.js").Parts} parts
   * @param {HTMLElement} display
   */
  constructor(parts, display) {
    this.parts = parts;
    this.display = display;
  }

  /** Switches the PC off. From this moment nothing more is heard of it. */
  stop() {
    this.#boots++;
    this.#lastBoot = this.#lastBoot.then(async () => {
      const old = this.#pc;
      this.#pc = null;
      await old?.destroy();
    });
  }

  /**
   * Replaces the PC with a new one. Of several calls in a hurry, the last wins.
   * @param {Boot} boot
   */
  boot(boot) {
    this.stop();
    const number = this.#boots;
    const isLatest = () => number === this.#boots;
    this.#lastBoot = this.#lastBoot.then(async () => {
      if (!isLatest()) return;
      const clock = new Clock();
      this.#pc = await this.#create(boot, clock);
      fitChips(this.#pc, clock.now, boot.time);
      clock.drive(cpuOf(this.#pc));
      if (boot.without?.includes("pit")) removePit(this.#pc);
      gatherRedraws(cpuOf(this.#pc).devices.vga);
      connect(this.#pc, boot, isLatest);
      await this.#pc.run();
    });
    return this.#lastBoot;
  }

  /** The address of the instruction that the CPU is at. */
  get eip() {
    return this.#pc ? cpuOf(this.#pc).instruction_pointer[0] >>> 0 : 0;
  }

  /** @param {number[]} scancodes */
  type(scancodes) {
    this.#pc?.keyboard_send_scancodes(scancodes);
  }

  /**
   * @param {Boot} boot
   * @param {Clock} clock
   * @returns {Promise<V86>}
   */
  #create({ kernel, commandLine, sprite, without }, clock) {
    this.display.replaceChildren();
    return new Promise((resolve, reject) => {
      const pc = new V86({
        wasm_fn: (imports) => {
          const env = { ...imports.env, microtick: clock.now };
          const started = WebAssembly.instantiate(this.parts.emulator, { env });
          started.catch(reject);
          return started.then((instance) => instance.exports);
        },
        memory_size: MEMORY_BYTES,
        vga_memory_size: VIDEO_BYTES,
        bios: { buffer: this.parts.bios },
        vga_bios: { buffer: this.parts.vgaBios },
        multiboot: { buffer: kernel },
        initrd: sprite ? { buffer: sprite } : undefined,
        cmdline: commandLine,
        acpi: !without?.includes("acpi"), // for the PM timer and the APICs
        fastboot: true,
        screen: { container: this.display }, // text mode as text: v86 miscolours it on a canvas
        disable_keyboard: true, // v86's own takes every key of the whole page: see keys.js
        disable_mouse: true,
        disable_speaker: true, // v86's own can be switched on only by a reboot: see speaker.js
        autostart: false,
      });
      pc.add_listener("emulator-loaded", () => resolve(pc));
    });
  }
}

/**
 * v86 redraws the text screen for each byte that goes to the palette, which takes a quarter of a
 * boot. One redraw is enough, once the PC pauses.
 * @param {import("./chips.js").Vga} vga
 */
function gatherRedraws(vga) {
  const redraw = vga.text_mode_redraw.bind(vga);
  let isDue = false;
  vga.text_mode_redraw = () => {
    if (isDue) return;
    isDue = true;
    queueMicrotask(() => {
      isDue = false;
      if (!vga.graphical_mode) redraw();
    });
  };
}

/**
 * @param {V86} pc
 * @param {Boot} boot
 * @param {() => boolean} isHeard
 */
function connect(pc, { onLine, onTone, onReset }, isHeard) {
  // v86's own reset leaves its chips as they were, and the BIOS then hangs.
  const cpu = cpuOf(pc);
  cpu.reboot_internal = () => isHeard() && onReset();
  const run = cpu.main_loop;
  cpu.main_loop = () => {
    try {
      return run();
    } catch (error) {
      if (recover(cpu, error)) return 0;
      cpu.main_loop = () => DEAD_SLEEP_MS;
      cpu.reboot_internal();
      return DEAD_SLEEP_MS;
    }
  };
  const speaker = /** @type {Speaker} */ (/** @type {unknown} */ (pc));
  speaker.add_listener("pcspeaker-update", ([mode, divisor]) => {
    if (isHeard()) onTone(mode === PIT_SQUARE_WAVE && divisor ? PIT_HZ / divisor : 0);
  });

  const decoder = new TextDecoder();
  /** @type {number[]} */
  const bytes = [];
  pc.add_listener("serial0-output-byte", (byte) => {
    if (byte !== "\n".charCodeAt(0)) bytes.push(byte);
    else if (isHeard()) onLine(decoder.decode(Uint8Array.from(bytes.splice(0))).trimEnd());
  });
}
