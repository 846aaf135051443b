// The editor and the controls around it: which file is shown, and its earlier versions.
import { create, element, show } from "../dom.js";
import { baseName, ownFiles } from "./course.js";
import { Editor } from "./editor.js";

const FIRST_FILE = "labs/tiny/main.c";

const tabs = element("tabs", HTMLElement);
const chooser = element("file", HTMLSelectElement);
const earlier = element("earlier", HTMLSelectElement);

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

  /**
   * @param {import("./course.js").Course} course
   * @param {import("./work.js").Work} work
   */
  constructor(course, work) {
    this.#course = course;
    this.#work = work;
    this.#editor = new Editor(element("editor", HTMLElement), (text) => {
      this.#messages = this.#messages.filter(({ path }) => path !== this.path);
      work.write(this.path, text);
    });
    work.addEventListener("change", () => {
      this.#editor.replace(this.#textOf(this.path), true); // Another tab may have changed it.
      this.#showState();
    });
    chooser.onchange = () => this.open(chooser.value);
    earlier.onchange = () => this.replace(this.path, work.earlier(this.path)[+earlier.value].text);
    element("reset", HTMLElement).onclick = () => {
      this.replace(this.path, course.texts[this.path]);
      this.#editor.goTo(1);
      show("saved", 'Your text is now under "Earlier versions".');
    };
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

  /**
   * Replaces a whole file, shown or not, and keeps what the student wrote as an earlier version.
   * @param {string} path
   * @param {string} text
   */
  replace(path, text) {
    if (text !== this.#work.read(path)) this.#work.keep(path);
    if (path === this.path && this.#own.includes(path)) this.#editor.replace(text, false);
    this.#work.write(path, text);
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
    const isAtRisk = this.#work.isAtRisk();
    const state = isChanged ? "Saved in this browser." : "What you type is saved in this browser.";
    show("saved", !isOwn ? "This file is only to read." : isAtRisk ? "Not saved." : state);
    show("file-problem", isAtRisk ? "This browser's storage is full or turned off. Download your " +
      "work before you leave the page." : this.#upgradeStep());
    element("reset", HTMLButtonElement).disabled = !isChanged;

    const versions = isOwn ? this.#work.earlier(this.path) : [];
    earlier.disabled = !versions.length;
    earlier.replaceChildren(
      Object.assign(new Option("Earlier versions", "", true, true), { disabled: true }),
      ...versions.map(({ time, text }, index) => new Option(
        `${new Date(time).toLocaleString()}, ${text.trimEnd().split("\n").length} lines`,
        String(index))));
  }

  /** What the student must change in work from version 1.2.0, or "" for any other file. */
  #upgradeStep() {
    if (!this.#work.isOld(this.path)) return "";
    const includes = this.#course.texts[this.path].match(/^#include.*/gm)?.join(" and ");
    return `This is your work from version 1.2.0. Replace its #include lines with ${includes}. ` +
      "The changelog lists what else has changed.";
  }
}
