// v86's CPU, memory, 8259s and APICs, with none of its other chips. See tools/web/stepped_v86.py.
import { V86 } from "../../machine/libv86.js";
import { cpuOf, fitApics } from "../chips.js";

const MEMORY_BYTES = 16 << 20;
const SMALLEST_VIDEO_BYTES = 256 << 10;
const ADDED_IMPORTS = ["takes_irq", "takes_vector"];
export const NOTHING_ANSWERS = -1;

/**
 * What v86's WebAssembly calls, under v86's names.
 * @typedef {Record<string, (...numbers: number[]) => number | void>} Wiring
 */

/**
 * A V86 starts only asynchronously, and a judge cannot wait. A browser also allows few WebAssembly
 * memories at a time. So there is one Processor, and each boot puts it back as it was at first.
 */
export class Processor {
  /** @type {any} v86's WebAssembly functions */
  exports;
  /** @type {any} v86's CPU, which names the registers */
  cpu;
  /** @type {Wiring} */
  #wiring = {};
  #firstMemory = new Uint8Array();
  #firstStack = 0;

  /** @param {ArrayBuffer} wasm */
  async load(wasm) {
    const pc = new V86({
      wasm_fn: async (imports) => {
        const env = Object.fromEntries(Object.entries(imports.env).map(([name, original]) =>
          [name, typeof original === "function" ? this.#forwarder(name) : original]));
        for (const name of ADDED_IMPORTS) env[name] = this.#forwarder(name);
        this.exports = (await WebAssembly.instantiate(wasm, { env })).instance.exports;
        return this.exports;
      },
      memory_size: MEMORY_BYTES,
      vga_memory_size: SMALLEST_VIDEO_BYTES,
      acpi: true, // for the APICs
      disable_speaker: true,
    });
    await new Promise((resolve) => pc.add_listener("emulator-loaded", resolve));
    this.cpu = cpuOf(pc);
    fitApics(this.cpu);
    this.#firstMemory = new Uint8Array(this.exports.memory.buffer).slice();
    this.#firstStack = this.exports.stack_pointer.value;
    return this;
  }

  /**
   * @param {ArrayBuffer} kernel is ready to run, with no BIOS
   * @param {Wiring} wiring
   * @returns {Uint8Array} the PC's memory
   */
  boot(kernel, wiring) {
    new Uint8Array(this.exports.memory.buffer).set(this.#firstMemory);
    this.exports.stack_pointer.value = this.#firstStack;
    this.#wiring = wiring;
    this.cpu.load_multiboot(kernel);
    this.exports.set_tsc(0, 0);
    return new Uint8Array(this.exports.memory.buffer, this.cpu.mem8.byteOffset, MEMORY_BYTES);
  }

  /**
   * @param {string} name
   * @returns {Wiring[string]}
   */
  #forwarder(name) {
    return (a, b, c, d) => this.#wiring[name]?.(a, b, c, d) ?? NOTHING_ANSWERS;
  }
}
