// The card that tells how a run or a check went.
import { create, element, show } from "../dom.js";

const PLACE = /([\w/]+\.(?:c|h|asm):\d+)/;
const LABELLED = /^([a-z ]+): +(.*)/s;

const card = element("result", HTMLElement);
const progress = element("progress", HTMLProgressElement);
const findings = element("findings", HTMLElement);

export class Result {
  #files;
  #headline = "";
  /** @type {Record<string, string> | null} the student's files that the card tells of, by path */
  basis = null;

  /** @param {import("./files.js").Files} files is where a "pit.c:12" leads */
  constructor(files) {
    this.#files = files;
  }

  /**
   * @param {"busy" | "calm" | "good" | "bad"} mood
   * @param {string} headline
   * @param {string[]} [lines] each may start with a label, as in "hint: …"
   * @param {(string | Node)[]} advice
   */
  tell(mood, headline, lines = [], ...advice) {
    card.dataset.mood = mood;
    this.#headline = headline;
    this.showAge();
    progress.hidden = mood !== "busy";
    progress.removeAttribute("value");
    findings.replaceChildren(...lines.map((line) => this.#item(line)));
    findings.querySelector("[data-label=observed]")?.scrollIntoView({ block: "nearest" });
    element("advice", HTMLElement).replaceChildren(...advice);
  }

  get isOutOfDate() {
    const texts = this.#files.texts();
    return Object.entries(this.basis ?? {}).some(([path, text]) => texts[path] !== text);
  }

  /** Call this after each change of the student's files. */
  showAge() {
    const isOld = card.dataset.mood !== "busy" && this.isOutOfDate;
    const headline = isOld ? `Out of date: ${this.#headline}` : this.#headline;
    if (headline !== element("headline", HTMLElement).textContent) show("headline", headline);
    card.classList.toggle("out-of-date", isOld);
  }

  /** @param {number} fraction */
  showProgress(fraction) {
    progress.value = fraction;
  }

  /** On a narrow screen the card is below the editor. */
  bringIntoView() {
    card.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} line */
  #item(line) {
    const item = document.createElement("li");
    const [, label, text = line] = LABELLED.exec(line) ?? [];
    if (label) {
      item.dataset.label = label;
      item.append(create("b", { textContent: `${label}:` }), " ");
    }
    item.append(...text.split(PLACE).map((piece, index) => index % 2 ? this.#link(piece) : piece));
    return item;
  }

  /** @param {string} place such as "pit.c:12" */
  #link(place) {
    const [name, line] = place.split(":");
    const path = this.#files.find(name);
    if (!path) return place;
    const link = create("a", { href: "#editor", textContent: place });
    link.onclick = (event) => {
      event.preventDefault();
      this.#files.open(path, Number(line));
    };
    return link;
  }
}
