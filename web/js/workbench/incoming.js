// Reads the files that the student opens, and finds where in the course each one belongs.
import { unpack } from "./archive.js";
import { baseName, isAnswer, labFiles, ownFiles } from "./course.js";
import { OLD_PATHS } from "./work.js";

const LARGEST_FILE_KB = 200;
const LARGEST_ZIP_KB = 20_000;
const LAB_HEADING = /^\W*Lab \w+/; // A task starts so, and no file of the tiny kernel does.

/**
 * @typedef {object} Incoming
 * @property {string} name as the student's computer has it
 * @property {string} text
 * @property {string} path where it belongs
 * @property {boolean} isGuess true if the name alone does not tell the path
 */

/**
 * Throws an error that names the file, if any of them cannot be used.
 * @param {File[]} files sources and ZIP archives
 * @param {import("./course.js").Course} course
 * @param {string[]} shown the paths of the student's files on the page, the visible file first
 */
export async function readIncoming(files, course, shown) {
  /** @type {Incoming[]} */
  const all = [];
  for (const file of files) {
    const isZip = /\.zip$/i.test(file.name);
    requireSize(file.name, file.size, isZip ? LARGEST_ZIP_KB : LARGEST_FILE_KB);
    const bytes = new Uint8Array(await file.arrayBuffer());
    all.push(...isZip ? fromZip(file.name, bytes, course)
      : [fromSource(file.name, bytes, course, shown)]);
  }
  for (const file of all) {
    const rival = all.find(({ path, text }) => path === file.path && text !== file.text);
    if (rival) throw new Error(`${file.name} and ${rival.name} would both become ${file.path}`);
  }
  return all;
}

/**
 * @param {string} name
 * @param {Uint8Array} bytes
 * @param {import("./course.js").Course} course
 * @param {string[]} shown
 * @returns {Incoming}
 */
function fromSource(name, bytes, course, shown) {
  const text = decode(name, bytes);
  if (!text.trim()) throw new Error(`${name} is empty`);
  // A lab and the tiny kernel may each have a file of this name.
  const [ofLab, ofTiny] = [labFiles(course), ownFiles(course, null)]
    .map((paths) => paths.find((path) => isCopyOf(path, name)));
  const prefersTiny = ofTiny && shown.includes(ofTiny) && !LAB_HEADING.test(text);
  if (ofLab && !prefersTiny) return { name, text, path: ofLab, isGuess: false };
  const path = ofTiny ?? shown.find((own) => extension(own) === extension(name));
  if (!path) throw new Error(`the name ${name} does not tell which lab the file is for`);
  return { name, text, path, isGuess: true };
}

/**
 * An archive may hold anything, so only a file with its exact name is taken. It may be in any
 * folder but tiny/, whose files have the names of four labs.
 * @param {string} zipName
 * @param {Uint8Array} archive
 * @param {import("./course.js").Course} course
 * @returns {Incoming[]}
 */
function fromZip(zipName, archive, course) {
  /** @param {string} name */
  function pathOf(name) {
    const [file, folder] = name.toLowerCase().split(/[/\\]/).reverse();
    if (folder === "tiny") return "";
    return labFiles(course).find((path) => baseName(path) === file) ?? "";
  }
  let entries;
  try {
    entries = unpack(archive, (name, size) => {
      if (pathOf(name)) requireSize(name, size, LARGEST_FILE_KB);
      return Boolean(pathOf(name));
    });
  } catch (cause) {
    const { message } = /** @type {Error} */ (cause);
    throw new Error(`${zipName} cannot be unpacked (${message})`, { cause });
  }
  const answers = entries
    .map(([name, bytes]) =>
      ({ name, text: decode(name, bytes), path: pathOf(name), isGuess: false }))
    .filter(({ path, text }) => isAnswer(text, course.texts[path]));
  if (!answers.length) throw new Error(`${zipName} holds no answer to a lab`);
  return answers;
}

/**
 * Browsers and people add to a name, as in "idt (1).asm", "my_pit.c" and "pit.old1.c".
 * @param {string} path
 * @param {string} name
 */
function isCopyOf(path, name) {
  return [path, OLD_PATHS.get(path) ?? path].some((known) => {
    const [stem] = baseName(known).split(".");
    return extension(known) === extension(name)
      && new RegExp(`(^|[^a-z])${stem}[^a-z]`, "i").test(name);
  });
}

/** @param {string} name Windows' Notepad may have added ".txt" to it. */
function extension(name) {
  return name.toLowerCase().replace(/\.txt$/, "").split(".").pop();
}

/**
 * @param {string} name
 * @param {number} bytes
 * @param {number} largestKb
 */
function requireSize(name, bytes, largestKb) {
  if (bytes > largestKb * 1000) throw new Error(`${name} is over ${largestKb} kB`);
}

/**
 * @param {string} name
 * @param {Uint8Array} bytes
 */
function decode(name, bytes) {
  // Windows' editors may save UTF-16, and then start the file with one of these marks.
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[String(bytes.subarray(0, 2))];
  const text = new TextDecoder(encoding).decode(bytes);
  if (text.includes("\0")) throw new Error(`${name} is not a text file`);
  return text.replace(/\r\n?/g, "\n");
}
