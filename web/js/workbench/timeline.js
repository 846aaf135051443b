// The timeline of a check that failed. tools/web/v86_machine.py makes the picture and the words.
import { create, element } from "../dom.js";

/**
 * @typedef {{time: string, text: string, isTrouble: boolean, place: string}} Row
 * @typedef {{picture: string, rows: Row[]}} Events The picture has a column for each row.
 */

const card = element("timeline", HTMLElement);
const lanes = element("lanes", HTMLElement);

export class Timeline {
  #files;

  /** @param {import("./files.js").Files} files is where an event leads */
  constructor(files) {
    this.#files = files;
  }

  hide() {
    card.hidden = true;
  }

  /**
   * @param {Events | null} events
   * @returns {Node | string} a link to the timeline, for the verdict's card
   */
  show(events) {
    if (!events) return "";
    const picture = new DOMParser().parseFromString(events.picture, "image/svg+xml");
    lanes.replaceChildren(picture.documentElement);
    element("events", HTMLElement).replaceChildren(...events.rows.map((row, column) =>
      this.#item(row, lanes.querySelector(`[data-column="${column}"]`))));
    card.hidden = false;
    lanes.scrollLeft = lanes.scrollWidth; // The failure is at the right end.
    const link = create("a", { href: "#timeline", textContent: "See the last events" });
    link.onclick = (click) => {
      click.preventDefault(); // A new address would start the lab afresh.
      card.scrollIntoView();
      lanes.focus({ preventScroll: true });
    };
    return link;
  }

  /**
   * @param {Row} row
   * @param {Element | null} mark in the picture
   */
  #item({ time, text, isTrouble, place }, mark) {
    const [name, line] = place.split(":");
    const path = this.#files.find(name);
    const words = path ? create("a", { href: "#editor", textContent: text }) : text;
    if (path && typeof words !== "string") {
      words.onclick = (click) => {
        click.preventDefault();
        this.#files.open(path, Number(line));
        element("editor", HTMLElement).scrollIntoView({ block: "nearest" });
      };
      mark?.classList.add("leads");
      mark?.addEventListener("click", () => words.click());
    }
    const item = create("li", { className: isTrouble ? "trouble" : "" });
    item.append(create("span", { className: "time", textContent: time }), " ", words);
    return item;
  }
}
