// Moves work between this browser and the student's disk: the buttons Download and Open.
import { create, element, show } from "../dom.js";
import { pack } from "./archive.js";
import { baseName, labFiles, ownFiles } from "./course.js";
import { readIncoming } from "./incoming.js";
import { stored } from "./work.js";

const REMOVED_TASK = "labs/2_handler.c"; // of version 1.2.0
const MOST_NAMES = 4; // in the reminder to download

const upload = element("upload", HTMLInputElement);
const downloadButton = element("download", HTMLButtonElement);
const handinButton = element("handin", HTMLButtonElement);
const openButton = element("open", HTMLButtonElement);

export class Transfer {
  #course;
  #work;
  #files;
  #visit;

  /**
   * @param {import("./course.js").Course} course
   * @param {import("./work.js").Work} work
   * @param {import("./files.js").Files} files
   * @param {(path: string) => void} visit shows a file, in whichever lab it is
   */
  constructor(course, work, files, visit) {
    this.#course = course;
    this.#work = work;
    this.#files = files;
    this.#visit = visit;
    upload.onchange = () => this.#open();
    openButton.onclick = () => upload.click();
    downloadButton.onclick = () => this.#downloadShown();
    handinButton.onclick = () => this.#downloadLabs();
    openButton.disabled = downloadButton.disabled = false;
    work.addEventListener("change", () => this.#showState());
    this.#showState();
    offerRemovedWork();
  }

  #showState() {
    const labs = labFiles(this.#course);
    handinButton.disabled = !labs.some((path) => this.#work.isBegun(path));
    const names = [...labs, ...ownFiles(this.#course, null)]
      .filter((path) => this.#work.isOnlyHere(path)).map((path) => path.replace("labs/", ""));
    const rest = names.splice(MOST_NAMES);
    show("not-downloaded", names.length ? `Not downloaded yet: ${names.join(", ")}` +
      `${rest.length ? ` and ${rest.length} more` : ""}. A browser may delete what it has saved; ` +
      "Safari does so after a week away." : "");
  }

  #downloadShown() {
    const { path } = this.#files;
    const ownText = this.#files.texts()[path];
    download(baseName(path), ownText ?? this.#course.texts[path]);
    if (ownText !== undefined) this.#work.noteDownloaded(path);
  }

  /** The archive is the one that `make handin` writes: every file of each lab that is begun. */
  #downloadLabs() {
    const paths = this.#course.labs.map(({ files }) => files)
      .filter((files) => files.some((path) => this.#work.isBegun(path))).flat();
    download("handin.zip", pack(paths.map((path) => [baseName(path), this.#work.read(path)])));
    for (const path of paths) this.#work.noteDownloaded(path);
  }

  async #open() {
    const chosen = [...upload.files ?? []];
    upload.value = ""; // so that the same file can be opened again
    const own = Object.keys(this.#files.texts());
    const shown = [...own.filter((path) => path === this.#files.path), ...own];
    try {
      const incoming = await readIncoming(chosen, this.#course, shown);
      if (!incoming.length || !this.#isAgreed(incoming)) return;
      const paths = incoming.map(({ path }) => path);
      this.#visit(shown.find((path) => paths.includes(path)) ?? paths[0]);
      for (const { path, text } of incoming) {
        this.#files.replace(path, text);
        this.#work.noteDownloaded(path);
      }
      show("saved", `Opened ${paths.map(baseName).join(", ")}.`);
      const garbled = incoming.filter(({ text }) => text.includes("\uFFFD"))
        .map(({ name }) => name);
      if (garbled.length) {
        show("file-problem", `Some letters of ${garbled.join(", ")} are shown as \uFFFD. To keep ` +
          "them, save the file as UTF-8 in your editor, and open it again.");
      }
    } catch (error) {
      show("file-problem", `Nothing was opened: ${/** @type {Error} */ (error).message}.`);
    }
  }

  /** @param {import("./incoming.js").Incoming[]} incoming */
  #isAgreed(incoming) {
    const lines = incoming.filter(({ path, text, isGuess }) =>
      text !== this.#work.read(path) && (isGuess || this.#work.isChanged(path)))
      .map(({ name, path }) => `Replace ${path} with ${name}?\n`);
    return !lines.length
      || confirm(`${lines.join("")}\nWhat you wrote is kept under "Earlier versions".`);
  }
}

/**
 * @param {string} name
 * @param {BlobPart} content
 */
function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  create("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

function offerRemovedWork() {
  const text = stored(REMOVED_TASK);
  if (text === null) return;
  const name = baseName(REMOVED_TASK);
  const offer = create("p", { id: "removed-work", className: "hint" });
  offer.append("The course no longer has the lab handler, but your answer is kept. ",
    create("button", { type: "button", textContent: `Download ${name}`,
      onclick: () => download(name, text) }));
  element("file-problem", HTMLElement).after(offer);
}
