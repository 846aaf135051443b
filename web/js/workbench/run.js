// Boots the student's kernel on the page's PC, and says what went wrong if it stops.
import { element } from "../dom.js";
import { downloadParts } from "../download.js";
import { watchKeys } from "../keys.js";
import { Machine } from "../machine.js";
import { placeAt } from "./lines.js";

export const RUN_PARTS = ["v86.wasm", "bios.bin", "vgabios.bin"];

const UNHANDLED = /^unhandled vector=(\d+) eip=0x([0-9a-f]+)$/;
const PANIC = /^error message="(.*)"$/;
const FIRST_FREE_VECTOR = 32;
const REPORT_CHARACTERS = 10_000;
export const SILENT_SECONDS = 3; // A healthy kernel prints a line each second.
const LISTEN_MS = 250;

const report = element("report", HTMLElement);
/** @type {Machine | undefined} */
let machine;
watchKeys((scancodes) => machine?.type(scancodes));

let printed = "";
let repaint = 0;

/**
 * A kernel can print far faster than a page can be laid out.
 * @param {string} line
 */
function print(line) {
  printed = `${printed}${line}\n`.slice(-REPORT_CHARACTERS);
  repaint ||= setTimeout(() => {
    repaint = 0;
    report.textContent = printed;
    report.scrollTop = report.scrollHeight;
  }, 50);
}

/**
 * @param {ArrayBuffer} kernel
 * @param {number} address
 */
function locate(kernel, address) {
  const place = placeAt(kernel, address);
  return place ? `at ${place.path}:${place.line}`
    : `at address 0x${address.toString(16)}, outside your files`;
}

/**
 * @param {import("./course.js").Course} course
 * @param {number} vector
 */
function nameVector({ exceptions }, vector) {
  if (vector >= FIRST_FREE_VECTOR) return `an interrupt on vector ${vector}, which has no handler,`;
  return `CPU exception ${vector}${vector in exceptions ? ` (${exceptions[vector]})` : ""}`;
}

/**
 * Runs until the kernel fails or `signal` stops it.
 * @param {import("./course.js").Course} course
 * @param {ArrayBuffer} kernel
 * @param {AbortSignal} signal
 * @param {(place: string) => void} onSilence is told where the CPU is when the kernel has stopped
 *   printing, and gets "" when the kernel prints again
 * @returns {Promise<{hasFailed: boolean, observed: string}>}
 */
export async function run(course, kernel, signal, onSilence) {
  machine ??= new Machine(await downloadParts("tiny", () => {}), element("display", HTMLElement));
  const pc = machine;
  signal.throwIfAborted();
  report.textContent = printed = "";
  let heardAt = Infinity; // until the PC has started
  let wasSilent = false;
  const listener = setInterval(() => {
    const isSilent = performance.now() - heardAt > SILENT_SECONDS * 1000;
    if (isSilent !== wasSilent) onSilence(isSilent ? `the CPU is ${locate(kernel, pc.eip)}` : "");
    wasSilent = isSilent;
  }, LISTEN_MS);
  return new Promise((resolve, reject) => {
    /** @param {string} observed */
    const fail = (observed) => resolve({ hasFailed: true, observed });
    signal.addEventListener("abort", () => {
      resolve({ hasFailed: false, observed: `the CPU was ${locate(kernel, pc.eip)}` });
      pc.stop();
    });
    pc.boot({
      kernel, commandLine: "", sprite: null, time: Date.now(),
      onLine(line) {
        print(line);
        heardAt = performance.now();
        const [, vector, eip] = UNHANDLED.exec(line) ?? [];
        if (eip) fail(`${nameVector(course, +vector)} came ${locate(kernel, parseInt(eip, 16))}`);
        if (PANIC.test(line)) fail(line.replace(PANIC, "the kernel panicked: $1"));
      },
      onTone() {},
      onReset() {
        fail(`the PC reset itself, as after a triple fault, ${locate(kernel, pc.eip)}`);
        pc.stop();
      },
    }).then(() => heardAt = performance.now(), reject);
  }).finally(() => clearInterval(listener));
}
