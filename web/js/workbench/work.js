// The student's work, kept in this browser. Each file has keys of its own, so tabs that edit
// different files never overwrite each other.
import { isAnswer } from "./course.js";

// The start of each kind of key. A new format must get a new number.
const TEXT = "timer18.workbench.v1:"; // + path: the file, if it differs from the course's own
const EARLIER = "timer18.workbench.earlier.v1:"; // + path: a Version[], the newest first
const DOWNLOADED = "timer18.workbench.downloaded.v1:"; // + path: the text that is also on a disk
const PASSED = "timer18.workbench.passed.v1:"; // + path: the text with which its lab last passed

// Version 1.2.0 stored five labs under other paths. That work is read until the student changes it.
// It is never moved or removed, so not even a full storage can lose it.
export const OLD_PATHS = new Map([
  ["labs/divisor.c", "labs/1_divisor.c"],
  ["labs/fps.c", "labs/3_fps.c"],
  ["labs/slowticks.c", "labs/4_slow_ticks.c"],
  ["labs/retrace.c", "labs/5_retrace.c"],
  ["labs/calibration.c", "labs/6_calibration.c"],
]);

/** @typedef {{time: number, text: string}} Version `time` is when the text was replaced */

/** Sends the event "change" after each change, whether this tab or another one made it. */
export class Work extends EventTarget {
  /** @type {Map<string, string>} what the browser refused to store, by key */
  #unsaved = new Map();
  #hasAskedToLast = false;
  #originals;

  /** @param {Record<string, string>} originals by path */
  constructor(originals) {
    super();
    this.#originals = originals;
    addEventListener("storage", () => this.#announce());
    addEventListener("pageshow", ({ persisted }) => persisted && this.#announce()); // by Back
    addEventListener("beforeunload", (event) => this.isAtRisk() && event.preventDefault());
  }

  /** @param {string} path */
  read(path) {
    return this.#get(TEXT + path) ?? storedByOldVersion(path) ?? this.#originals[path];
  }

  /**
   * @param {string} path
   * @param {string} text
   */
  write(path, text) {
    // A file that is unchanged is not stored, so that it follows the course's next version.
    // But it is stored if the old work would come back in its place.
    const isNeedless = text === this.#originals[path] && storedByOldVersion(path) === null;
    // The stored text is the last lasting copy of an earlier version that found no room.
    if (this.#retry(EARLIER + path)) this.#set(TEXT + path, isNeedless ? null : text);
    else this.#unsaved.set(TEXT + path, text);
    // Without this request, a browser feels free to delete the storage. It may still refuse.
    if (!this.#hasAskedToLast) navigator.storage?.persist?.().catch(() => {});
    this.#hasAskedToLast = true;
    this.#announce();
  }

  /**
   * Adds the file to its earlier versions. Call this before the whole file is replaced.
   * @param {string} path
   */
  keep(path) {
    if (!this.isChanged(path)) return;
    const text = this.read(path);
    const others = this.earlier(path).filter((version) => version.text !== text);
    this.#set(EARLIER + path, JSON.stringify([{ time: Date.now(), text }, ...others]));
  }

  /**
   * @param {string} path
   * @returns {Version[]}
   */
  earlier(path) {
    return JSON.parse(this.#get(EARLIER + path) ?? "[]");
  }

  /** @param {string} path is now on the student's disk too, just as it is here */
  noteDownloaded(path) {
    this.#set(DOWNLOADED + path, this.read(path));
    this.#announce();
  }

  /** @param {Record<string, string>} texts all files of an answer that has passed, by path */
  notePassed(texts) {
    for (const [path, text] of Object.entries(texts)) this.#set(PASSED + path, text);
    this.#announce();
  }

  /**
   * @param {import("./course.js").Lab} lab
   * @returns {"untouched" | "begun" | "passed" | "changed since it passed"}
   */
  progress({ files }) {
    if (files.every((path) => this.#get(PASSED + path) === this.read(path))) return "passed";
    if (!files.some((path) => this.isBegun(path))) return "untouched";
    return this.#get(PASSED + files[0]) === null ? "begun" : "changed since it passed";
  }

  /** @param {string} path */
  isChanged(path) {
    return this.read(path) !== this.#originals[path];
  }

  /** @param {string} path */
  isBegun(path) {
    return isAnswer(this.read(path), this.#originals[path]);
  }

  /** @param {string} path */
  isOnlyHere(path) {
    return this.isBegun(path) && this.read(path) !== this.#get(DOWNLOADED + path);
  }

  /**
   * Whether the file is just as version 1.2.0 stored it.
   * @param {string} path
   */
  isOld(path) {
    return this.read(path) === storedByOldVersion(path);
  }

  /** Whether some text would be lost if the page were closed now. */
  isAtRisk() {
    return [...this.#unsaved.keys()].some((key) => key.startsWith(TEXT) || key.startsWith(EARLIER));
  }

  #announce() {
    this.dispatchEvent(new Event("change"));
  }

  /** @param {string} key */
  #get(key) {
    return this.#unsaved.get(key) ?? load(key);
  }

  /**
   * Offers the browser again what it has refused. Returns whether the key is now stored.
   * @param {string} key
   */
  #retry(key) {
    const value = this.#unsaved.get(key);
    if (value !== undefined) this.#set(key, value);
    return !this.#unsaved.has(key);
  }

  /**
   * @param {string} key
   * @param {string | null} value null removes the key
   */
  #set(key, value) {
    this.#unsaved.delete(key);
    try {
      if (value === null) localStorage.removeItem(key);
      else localStorage.setItem(key, value);
    } catch {
      if (value !== null) this.#unsaved.set(key, value);
    }
  }
}

/** @param {string} path */
function storedByOldVersion(path) {
  const old = OLD_PATHS.get(path);
  return old ? stored(old) : null;
}

/** @param {string} path */
export function stored(path) {
  return load(TEXT + path);
}

/** @param {string} key */
function load(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null; // The browser is set to keep no data for this site.
  }
}
