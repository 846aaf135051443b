// ZIP archives. Only this file knows fflate, which `make web` bundles into it.
import { strToU8, unzipSync, zipSync } from "fflate";

/** @param {[string, string][]} files the name and the text of each */
export function pack(files) {
  return zipSync(Object.fromEntries(files.map(([name, text]) => [name, strToU8(text)])));
}

/**
 * @param {Uint8Array} archive
 * @param {(name: string, size: number) => boolean} isWanted is asked before a file is unpacked
 * @returns {[string, Uint8Array][]} the name and the bytes of each wanted file
 */
export function unpack(archive, isWanted) {
  return Object.entries(
    unzipSync(archive, { filter: ({ name, originalSize }) => isWanted(name, originalSize) }));
}
