// The editor and the controls around it: which file is shown, and saving, opening and downloading.
import { create, element, show } from "../dom.js";
import { baseName, ownFiles } from "./course.js";
import { Editor } from "./editor.js";
import { Work, stored } from "./work.js";

const FIRST_FILE = "labs/tiny/main.c";
const REMOVED_TASK = "labs/2_handler.c"; // of version 1.2.0
const LARGEST_FILE_KB = 200;

const tabs = element("tabs", HTMLElement);
const chooser = element("file", HTMLSelectElement);
const upload = element("upload", HTMLInputElement);

export class Files {
  /** @type {string[]} */
  #own = [];
  /** @type {string[]} the files that can only be read */
  #others = [];
  /** @type {import("./build.js").Message[]} */
  #messages = [];
  #course;
  #work;
  #editor;

  /** @param {import("./course.js").Course} course */
  constructor(course) {
    this.#course = course;
    this.#work = new Work(course.texts, () => this.#followOtherTab());
    this.#editor = new Editor(element("editor", HTMLElement), (text) => {
      this.#work.write(this.path, text);
      this.#messages = this.#messages.filter(({ path }) => path !== this.path);
      this.#showState();
    });
    chooser.onchange = () => this.open(chooser.value);
    upload.onchange = () => this.#upload();
    element("open", HTMLElement).onclick = () => upload.click();
    element("download", HTMLElement).onclick = () => download(this.path, this.#textOf(this.path));
    element("reset", HTMLElement).onclick = () => {
      this.#editor.replace(course.texts[this.path], false);
      this.#editor.goTo(1);
      show("saved", "The file is as it was at first. Ctrl+Z brings your text back.");
    };
    offerRemovedWork();
  }

  get path() {
    return this.#editor.path;
  }

  /**
   * @param {import("./course.js").Lab | null} lab
   * @param {string} wanted the name of the file to show, if there is such a file
   */
  choose(lab, wanted) {
    const { headers, tiny } = this.#course;
    this.#own = ownFiles(this.#course, lab);
    this.#others = lab ? [...headers, ...tiny].filter((path) => !lab.solutions.includes(path)) : [];
    this.#messages = [];
    tabs.replaceChildren(...(lab?.files ?? []).map((path) => create("button",
      { value: path, textContent: baseName(path), onclick: () => this.open(path) })));
    chooser.replaceChildren(...lab
      ? [Object.assign(new Option("Read another file…", ""), { disabled: true }),
        ...this.#others.map((path) => new Option(path.replace("labs/", ""), path))]
      : this.#own.map((path) => new Option(baseName(path), path)));
    this.open(this.find(wanted) ?? lab?.files[0] ?? FIRST_FILE);
  }

  /** @param {string} name a path, or a file's name alone */
  find(name) {
    return [...this.#own, ...this.#others].find((path) => [path, baseName(path)].includes(name));
  }

  /**
   * @param {string} path
   * @param {number} [line] where to put the cursor
   */
  open(path, line) {
    this.#editor.show(path, this.#textOf(path), !this.#own.includes(path));
    this.mark(this.#messages);
    if (line) this.#editor.goTo(line);
    chooser.value = tabs.querySelector(`[value="${path}"]`) ? "" : path;
    for (const tab of tabs.querySelectorAll("button")) tab.ariaPressed = String(tab.value === path);
    this.#showState();

    const address = new URL(location.href);
    if (path === this.#own[0] || path === FIRST_FILE) address.searchParams.delete("file");
    else address.searchParams.set("file", baseName(path));
    history.replaceState(null, "", address);
  }

  /** @param {import("./build.js").Message[]} messages */
  mark(messages) {
    this.#messages = messages;
    this.#editor.mark(messages.filter(({ path }) => path === this.path));
  }

  /** The student's files as they are now, by path. */
  texts() {
    return Object.fromEntries(this.#own.map((path) => [path, this.#textOf(path)]));
  }

  /**
   * A lab is built with the course's own tiny kernel, so that is the one to read there.
   * @param {string} path
   */
  #textOf(path) {
    return this.#own.includes(path) ? this.#work.read(path) : this.#course.texts[path];
  }

  #showState() {
    const isOwn = this.#own.includes(this.path);
    const isChanged = isOwn && this.#work.isChanged(this.path);
    const isUnsaved = isOwn && this.#work.isUnsaved(this.path);
    const state = isChanged ? "Saved in this browser." : "What you type is saved in this browser.";
    show("saved", isUnsaved ? "Not saved." : isOwn ? state : "This file is only to read.");
    show("file-problem", isUnsaved ? "This browser's storage is full or turned off. Download the " +
      "file before you leave the page." : this.#upgradeStep());
    element("download", HTMLButtonElement).disabled = false;
    element("open", HTMLButtonElement).disabled = !isOwn;
    element("reset", HTMLButtonElement).disabled = !isChanged;
  }

  /** What the student must change in work from version 1.2.0, or "" for any other file. */
  #upgradeStep() {
    if (!this.#work.isOld(this.path)) return "";
    const includes = this.#course.texts[this.path].match(/^#include.*/gm)?.join(" and ");
    return `This is your work from version 1.2.0. Replace its #include lines with ${includes}. ` +
      "The changelog lists what else has changed.";
  }

  #followOtherTab() {
    this.#editor.replace(this.#textOf(this.path), true);
    this.#showState();
  }

  /** A file with the name of one of the student's files replaces that file, shown or not. */
  async #upload() {
    const [file] = upload.files ?? [];
    upload.value = ""; // so that the same file can be opened again
    try {
      const text = await readSource(file);
      this.open(this.#own.find((path) => baseName(path) === file.name) ?? this.path);
      this.#editor.replace(text, false);
      this.#editor.goTo(1);
    } catch (error) {
      show("file-problem", `${file.name} was not opened: ${/** @type {Error} */ (error).message}.`);
    }
  }
}

/**
 * @param {string} path
 * @param {string} text
 */
function download(path, text) {
  const href = URL.createObjectURL(new Blob([text]));
  create("a", { href, download: baseName(path) }).click();
  URL.revokeObjectURL(href);
}

function offerRemovedWork() {
  const text = stored(REMOVED_TASK);
  if (text === null) return;
  const offer = create("p", { id: "removed-work", className: "hint" });
  offer.append("The course no longer has the lab handler, but your answer is kept. ",
    create("button", { type: "button", textContent: `Download ${baseName(REMOVED_TASK)}`,
      onclick: () => download(REMOVED_TASK, text) }));
  element("file-problem", HTMLElement).after(offer);
}

/** @param {File} file */
async function readSource(file) {
  if (file.size > LARGEST_FILE_KB * 1000) throw new Error(`it is over ${LARGEST_FILE_KB} kB`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  // Windows' editors may save UTF-16, and then start the file with one of these marks.
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[String(bytes.subarray(0, 2))];
  const text = new TextDecoder(encoding).decode(bytes);
  if (!text.trim()) throw new Error("it is empty");
  if (text.includes("\0")) throw new Error("it is not a text file");
  return text;
}
