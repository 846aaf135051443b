// The student's work: the files that differ from the course's own, kept in this browser. Each file
// has a key of its own, so tabs that edit different files never overwrite each other.

const KEY_PREFIX = "timer18.workbench.v1:"; // A new format must get a new number.

// Version 1.2.0 stored five labs under other paths. That work is read until the student changes it.
// It is never moved or removed, so not even a full storage can lose it.
const OLD_PATHS = new Map([
  ["labs/divisor.c", "labs/1_divisor.c"],
  ["labs/fps.c", "labs/3_fps.c"],
  ["labs/slowticks.c", "labs/4_slow_ticks.c"],
  ["labs/retrace.c", "labs/5_retrace.c"],
  ["labs/calibration.c", "labs/6_calibration.c"],
]);

export class Work {
  /** @type {Map<string, string>} what the browser refused to store */
  #unsaved = new Map();
  #originals;

  /**
   * @param {Record<string, string>} originals by path
   * @param {() => void} onOtherTab called when another tab has changed a file
   */
  constructor(originals, onOtherTab) {
    this.#originals = originals;
    addEventListener("storage", onOtherTab);
    addEventListener("pageshow", ({ persisted }) => persisted && onOtherTab()); // by Back
    addEventListener("beforeunload", (event) => this.#unsaved.size && event.preventDefault());
  }

  /** @param {string} path */
  read(path) {
    return this.#unsaved.get(path) ?? stored(path) ?? storedEarlier(path) ?? this.#originals[path];
  }

  /**
   * @param {string} path
   * @param {string} text
   */
  write(path, text) {
    try {
      // A file that is unchanged is not stored, so that it follows the course's next version.
      // But it is stored if the old work would come back in its place.
      const isNeedless = text === this.#originals[path] && storedEarlier(path) === null;
      if (isNeedless) localStorage.removeItem(KEY_PREFIX + path);
      else localStorage.setItem(KEY_PREFIX + path, text);
      this.#unsaved.delete(path);
    } catch {
      this.#unsaved.set(path, text);
    }
  }

  /** @param {string} path */
  isChanged(path) {
    return this.read(path) !== this.#originals[path];
  }

  /**
   * Whether the file is just as version 1.2.0 stored it.
   * @param {string} path
   */
  isOld(path) {
    return this.read(path) === storedEarlier(path);
  }

  /** @param {string} path */
  isUnsaved(path) {
    return this.#unsaved.has(path);
  }
}

/** @param {string} path */
function storedEarlier(path) {
  const old = OLD_PATHS.get(path);
  return old ? stored(old) : null;
}

/** @param {string} path */
export function stored(path) {
  try {
    return localStorage.getItem(KEY_PREFIX + path);
  } catch {
    return null; // The browser is set to keep no data for this site.
  }
}
