// The visitor's own sprite. It is kept in this browser, and is no part of the page's address.
import { decodeBmp } from "./bmp.js";
import { valueOf } from "./controls.js";
import { element, show } from "./dom.js";
import { readSprite } from "./sprite.js";

/** @import { Sprite } from "./sprite.js" */

const STORAGE_KEY = "timer18-sprite";
const WHITE = "ffffff";
const COLOR = /^(?:#|0x)?([0-9a-f]{6})$/;
const RGB = 0xffffff;

const chooser = element("sprite", HTMLInputElement);
const builtin = element("builtin", HTMLButtonElement);
/** @type {Sprite | null} */
let sprite = null;
let isKeptUnreadable = false;
const restored = restore();

/** A browser may refuse storage, or have none left. The sprite then lasts as the page does. */
function store() {
  isKeptUnreadable = false;
  try {
    localStorage.removeItem(STORAGE_KEY);
    if (!sprite) return;
    const bytes = Array.from(new Uint8Array(sprite.bmp), (byte) => String.fromCharCode(byte));
    const kept = { bmp: btoa(bytes.join("")), note: sprite.note };
    localStorage.setItem(STORAGE_KEY, JSON.stringify(kept));
  } catch {
    if (sprite) sprite.note += "; this browser will not keep it";
  }
}

/** Takes up the sprite that this browser has kept, or says that it is damaged. */
async function restore() {
  try {
    const kept = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "null");
    if (!kept) return;
    const bmp = Uint8Array.from(atob(kept.bmp), (letter) => letter.charCodeAt(0)).buffer;
    const picture = await decodeBmp(bmp);
    sprite = { bmp, note: kept.note, picture };
  } catch (error) {
    if (error instanceof DOMException && error.name === "SecurityError") return; // no storage
    isKeptUnreadable = true;
    showProblem("Press Built-in sprite to remove the sprite that this browser kept", error);
  }
}

/**
 * @param {string} subject
 * @param {unknown} error
 */
function showProblem(subject, error) {
  show("sprite-problem", `${subject}: ${error instanceof Error ? error.message : error}`);
}

export async function chosenSprite() {
  await restored;
  return sprite?.bmp ?? null;
}

/**
 * Says how much of a picture with no alpha is hidden by `transparent=`.
 * @param {import("./bmp.js").Picture} picture
 */
function seeThroughNote({ pixels, hasAlpha }) {
  const option = valueOf("transparent").toLowerCase();
  if (hasAlpha || option === "none") return "";
  const color = COLOR.exec(option)?.[1] ?? WHITE; // a bad option keeps its default
  const hidden = pixels.filter((pixel) => (pixel & RGB) === parseInt(color, 16)).length;
  if (hidden === 0) return "";
  const percent = Math.floor(100 * hidden / pixels.length);
  const share = hidden === pixels.length ? "all" : `${percent || "less than 1"}%`;
  return ` ${color === WHITE ? "White" : `The colour ${color}`} is see-through, which hides `
    + `${share} of the picture. To show it, add transparent=none to Other options.`;
}

function screenNote() {
  const isShown = valueOf("program") === "timer18" && ["demo", "tour"].includes(valueOf("screen"));
  return isShown ? "" : " Choose the Demo screen to see the sprite.";
}

export function showSpriteNote() {
  const note = sprite && `${sprite.note}.${seeThroughNote(sprite.picture)}${screenNote()}`;
  show("sprite-note", note ?? "");
  builtin.disabled = !sprite && !isKeptUnreadable;
}

/** @param {() => void} reboot called after each change */
export function watchSprite(reboot) {
  let choices = 0;

  /** @param {File} [file] none for the built-in sprite */
  async function choose(file) {
    const choice = ++choices;
    try {
      await restored;
      const read = file && await readSprite(file);
      if (choice !== choices) return;
      sprite = read ? { ...read, note: `${file.name}: ${read.note}` } : null;
      store();
      show("sprite-problem", "");
      reboot();
    } catch (error) {
      if (choice === choices) showProblem(String(file?.name), error);
    }
  }

  function takeFile() {
    const file = chooser.files?.[0];
    chooser.value = ""; // so that the same file, once edited, counts as a change
    if (file) choose(file);
  }

  takeFile(); // one may have been chosen before this script had loaded
  chooser.addEventListener("change", takeFile);
  builtin.addEventListener("click", () => choose());
}
