// A worker that runs the labs' own judges, which are Python, in Pyodide.
import createPyodideModule from "../../machine/pyodide.asm.js";
import { loadPyodide } from "../../machine/pyodide.js";
import { serve } from "./background.js";
import { ExactPc } from "./exact_pc.js";
import { Processor } from "./processor.js";

/**
 * @typedef {object} Answer
 * @property {string} lab
 * @property {ArrayBuffer | null} kernel
 * @property {string} culprit why there is no kernel: see build.js
 * @property {ArrayBuffer} emulator
 * @property {ArrayBuffer} judges a ZIP archive
 * @typedef {import("./timeline.js").Events} Events
 * @typedef {{lines: string[], solved: boolean, hasMistake: boolean, events: Events | null}} Verdict
 */

/** @param {Answer} answer */
async function prepare({ emulator, judges }) {
  const indexURL = new URL("../../machine/", import.meta.url).href;
  const python = await loadPyodide({ indexURL, createPyodideModule });
  python.unpackArchive(judges, "zip");
  const checker = python.pyimport("tools.web.v86_machine");
  return { checker, v86: await new Processor().load(emulator) };
}

/** @type {Awaited<ReturnType<typeof prepare>> | undefined} */
let prepared;

serve(async (/** @type {Answer} */ answer) => {
  const { checker, v86 } = prepared ??= await prepare(answer);
  const { lab, kernel, culprit } = answer;
  if (!kernel) return JSON.parse(checker.refuse(lab, culprit));
  /** @type {(instructionNs: number, isRecorded: boolean) => ExactPc} */
  const newPc = (instructionNs, isRecorded) => new ExactPc(v86, kernel, instructionNs, isRecorded);
  return JSON.parse(checker.check(lab, new Uint8Array(kernel), newPc));
});
