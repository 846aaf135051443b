// Writes a BMP, and reads one with the kernel's own decoder. kernel/sprite/bmp_header.c describes
// the format.
import { request } from "./download.js";

/**
 * @typedef {object} Reader the functions of tools/web/bmp_reader.c
 * @property {WebAssembly.Memory} memory
 * @property {() => number} file_buffer
 * @property {(size: number) => number} decode
 * @property {() => number} pixel_count
 * @property {() => number} pixels
 * @property {() => number} has_alpha
 * @typedef {{pixels: Uint32Array, hasAlpha: boolean}} Picture each pixel is 0xAARRGGBB
 */

const FILE_HEADER_SIZE = 14;
const INFO_V4 = 108;
const BIT_FIELDS = 3;
const PIXEL_SIZE = 4;
const ALPHA_AT = 3; // in a pixel
const MASKS = { red: 0xff0000, green: 0xff00, blue: 0xff, alpha: 0xff000000 };

/**
 * A 32-bit BMP, whose masks say outright whether it has alpha.
 * @param {ImageData} image
 * @param {boolean} hasAlpha
 */
export function encodeBmp({ width, height, data }, hasAlpha) {
  const pixelsAt = FILE_HEADER_SIZE + INFO_V4;
  const bytes = new Uint8Array(pixelsAt + data.length);
  const header = new DataView(bytes.buffer);
  bytes.set(new TextEncoder().encode("BM"));
  header.setUint32(2, bytes.length, true);
  header.setUint32(10, pixelsAt, true);
  header.setUint32(14, INFO_V4, true);
  header.setInt32(18, width, true);
  header.setInt32(22, -height, true); // negative: the top row comes first
  header.setUint16(26, 1, true); // planes
  header.setUint16(28, PIXEL_SIZE * 8, true);
  header.setUint32(30, BIT_FIELDS, true);
  [MASKS.red, MASKS.green, MASKS.blue, hasAlpha ? MASKS.alpha : 0].forEach(
    (mask, i) => header.setUint32(54 + 4 * i, mask, true));
  for (let at = 0; at < data.length; at += PIXEL_SIZE) {
    const [red, green, blue, alpha] = data.subarray(at, at + PIXEL_SIZE);
    bytes.set([blue, green, red, alpha], pixelsAt + at);
  }
  // The kernel takes alpha that is 0 everywhere as unused, and would draw every pixel.
  if (data.every((byte, at) => at % PIXEL_SIZE !== ALPHA_AT || byte === 0))
    bytes[pixelsAt + ALPHA_AT] = 1;
  return bytes.buffer;
}

/**
 * What the kernel will make of the file. Throws the kernel's own complaint about a bad one.
 * @param {ArrayBuffer} bmp of 1 MiB at most
 * @returns {Promise<Picture>}
 */
export async function decodeBmp(bmp) {
  const code = await (await request("bmp_reader.wasm")).arrayBuffer();
  const { instance } = await WebAssembly.instantiate(code);
  const reader = /** @type {Reader} */ (instance.exports);
  const memory = new Uint8Array(reader.memory.buffer);
  memory.set(new Uint8Array(bmp), reader.file_buffer());
  const problemAt = reader.decode(bmp.byteLength);
  if (problemAt) {
    const problem = memory.slice(problemAt, memory.indexOf(0, problemAt));
    throw new Error(new TextDecoder().decode(problem));
  }
  const pixels = new Uint32Array(memory.buffer, reader.pixels(), reader.pixel_count());
  return { pixels, hasAlpha: Boolean(reader.has_alpha()) };
}
