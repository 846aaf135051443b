// Builds a kernel from the student's files, with TCC and NASM. In a lab, the rest of the kernel is
// the code that GCC compiled for `make lab`, merged into one object.
import { downloadFiles } from "../download.js";
import { Background } from "./background.js";
import { UNLESS_NEVER_RUN, likeGcc } from "./like_gcc.js";

/**
 * @typedef {import("./editor.js").Mark & {path: string}} Message `path` is "" if there is no place
 * @typedef {object} Build
 * @property {ArrayBuffer | null} kernel
 * @property {Message[]} messages
 * @property {string} culprit the file that does not compile, or "" if all of them do
 */

const MESSAGE = /^(?:(\S+):(\d+): |\S+: )?(error|fatal|warning): (.*)/;
const UNDEFINED = /^undefined symbol '(\w+)'/;
const BYTE_ORDER_MARK = /^\uFEFF/; // from a Windows editor; neither compiler skips it

const compiler = new Background("compiler.js");
/** @type {Record<string, WebAssembly.Module>} */
const programs = {};

/**
 * What build() downloads.
 * @param {import("./course.js").Rest | null} rest
 */
export function buildParts(rest) {
  return ["tcc.wasm", "nasm.wasm", "runtime.o", ...rest ? [rest.object] : []];
}

/**
 * @param {import("./course.js").Course} course
 * @param {string[]} sources
 * @param {import("./course.js").Rest | null} rest
 */
function commandsFor({ includeFolders }, sources, rest) {
  const renames = Object.entries(rest?.renamed ?? {})
    .flatMap(([name, other]) => [`-D${name}=${other}`, `-D__renamed_${name}=${other}`]);
  const tcc = ["tcc", "-c", "-std=c11", "-Wall", "-fno-ms-extensions",
    "-D__GNUC__=12", // or else an #ifdef could leave out an attribute that GCC sees
    "-include", "/tcc/include/builtins.h",
    ...includeFolders.map((folder) => `-I${folder}`),
    ...rest?.checksArrays ? ["-D__CHECK_ARRAYS__"] : []];
  // TCC takes no linker script, so the Multiboot header must be the start of the first .text.
  const nasm = ["nasm", "-f", "elf32", "-F", "stabs", "-D.multiboot=.text"];
  const inOrder = [...sources].sort((a, b) => +b.endsWith("/boot.asm") - +a.endsWith("/boot.asm"));
  const objects = inOrder.map((_, index) => `${index}.o`);
  return [
    ...inOrder.map((path, index) => [...path.endsWith(".asm") ? nasm : tcc,
      "-g", ...renames, "-o", objects[index], path]),
    ["tcc", "-g", "-nostdlib", "-static", "-Wl,-Ttext=0x100000", "-o", "kernel.elf",
      ...rest ? [rest.object, "runtime.o", ...objects] : [...objects, "runtime.o"]],
  ];
}

/**
 * TCC's `#pragma once` goes by a header's name, and the same header can be included by several.
 * @param {string} header
 * @param {number} index
 */
function guarded(header, index) {
  if (!/^#pragma once/m.test(header)) return header;
  return `#ifndef HEADER_${index}\n#define HEADER_${index}\n#line 1\n${header}\n#endif\n`;
}

/**
 * @param {string} line that a compiler printed
 * @param {Record<string, string>} texts
 * @returns {Message[]} none for a line such as "In file included from"
 */
function parse(line, texts) {
  const [, path = "", number = 0, kind, message] = MESSAGE.exec(line) ?? [];
  if (!kind) return [];
  const use = placeOf(UNDEFINED.exec(message)?.[1], texts);
  if (use) return [{ ...use, severity: "error", message: `${message}. ${UNLESS_NEVER_RUN}` }];
  return [{ path: path.replace(/^\.?\//, ""), line: Number(number), ...likeGcc(kind, message) }];
}

/**
 * The linker knows no lines, so its complaint is put where the name first stands.
 * @param {string | undefined} name
 * @param {Record<string, string>} texts
 */
function placeOf(name, texts) {
  if (!name) return null;
  const code = new RegExp(`^(?!\\s*(;|/?\\*|//)).*\\b${name}\\b`); // not a line of a comment
  for (const [path, text] of Object.entries(texts)) {
    const index = text.split("\n").findIndex((line) => code.test(line));
    if (index >= 0) return { path, line: index + 1 };
  }
  return null;
}

/**
 * @param {import("./course.js").Course} course
 * @param {Record<string, string>} texts the student's files, by path
 * @param {import("./course.js").Rest | null} rest null if those files are the whole kernel
 * @param {AbortSignal} signal
 * @returns {Promise<Build>}
 */
export async function build(course, texts, rest, signal) {
  const [tcc, nasm, runtime, object] = await downloadFiles(buildParts(rest), () => {});
  programs.tcc ??= await WebAssembly.compile(tcc);
  programs.nasm ??= await WebAssembly.compile(nasm);
  const headers = Object.entries({ ...course.texts, ...texts })
    .filter(([path]) => path.endsWith(".h"))
    .map(([path, text], index) => [path, guarded(text, index)]);
  const sources = Object.keys(texts).filter((path) => !path.endsWith(".h"));
  const unmarked = Object.entries(texts)
    .map(([path, text]) => [path, text.replace(BYTE_ORDER_MARK, "")]);
  /** @type {import("./compiler.js").Outcome} */
  const { printed, failed, output } = await compiler.ask({
    programs,
    files: { ...Object.fromEntries([...unmarked, ...headers]), "runtime.o": runtime,
      ...rest && { [rest.object]: object } },
    commands: commandsFor(course, sources, rest),
    output: "kernel.elf",
  }, signal);
  compiler.end(); // Each command left a WebAssembly memory, and a browser allows only about 100.

  const told = Object.entries(rest?.renamed ?? {})
    .reduce((text, [name, other]) => text.replaceAll(other, name), printed);
  const messages = told.split("\n").flatMap((line) => parse(line, texts));
  const refused = messages.find(({ severity }) => severity === "error");
  const culprit = sources.find((path) => failed?.includes(path))
    ?? (UNDEFINED.test(refused?.message ?? "") ? "" : refused?.path) ?? "";
  return { kernel: refused ? null : output, messages, culprit };
}
