// The screen buttons and the form. They, and the page's address, are views of one set of options:
// an option is shown by the control of its name if that can hold it, and else in "Other options".
import { element, show } from "./dom.js";
import {
  formatOptions, PAGES_OPTIONS, parseOptions, readAddress, writeAddress,
} from "./options.js";

/** @import { Options } from "./options.js" */
/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLButtonElement} Control */

const LOWEST_HZ = 18.2;
const HIGHEST_HZ = 20000;
const SAME_RATE = 0.01; // the PIT's divisor is a whole number, so a rate is met only so nearly
const DECIMAL = /^(\d+[.,]?\d*|[.,]\d+)$/;

const form = element("options", HTMLFormElement);
const program = element("program", HTMLSelectElement);
const delay = element("delay", HTMLInputElement);
const slider = element("delay-slider", HTMLInputElement);
const pacing = element("pacing", HTMLSelectElement);
const hz = element("hz", HTMLSelectElement);
const more = element("more", HTMLInputElement);
const screenButtons = [...element("screens", HTMLElement).querySelectorAll("button")];

/**
 * @param {Iterable<{value: string}>} choices
 * @returns {(text: string) => string | undefined}
 */
function oneOf(choices) {
  return (text) => [...choices].find(({ value }) => value === text.toLowerCase())?.value;
}

/**
 * @param {number} least
 * @param {number} most
 * @returns {(text: string) => string | undefined}
 */
function between(least, most) {
  return (text) => {
    const number = DECIMAL.test(text) ? Number(text.replace(",", ".")) : NaN;
    return number >= least && number <= most ? number.toFixed(6).replace(/\.?0+$/, "") : undefined;
  };
}

/** @type {Options} every option, with its default. make web takes the kernel's from the manual. */
const DEFAULTS = new Map([...PAGES_OPTIONS, ...parseOptions(String(form.dataset.defaults))]);

/** For each option with a control, what the control makes of a good value. */
const READERS = new Map([
  ["program", oneOf(program.options)],
  ["screen", oneOf(screenButtons)],
  ["delay", between(Number(delay.min), Number(delay.max))],
  ["pacing", oneOf(pacing.options)],
  ["hz", between(LOWEST_HZ, HIGHEST_HZ)],
]);

/** @type {Options} those that are not at their control's default */
const options = new Map();

/**
 * @param {string} key
 * @param {string | undefined} text undefined for the default
 */
function set(key, text) {
  const read = READERS.get(key);
  const value = text && (read?.(text) ?? text);
  if (value === undefined || read && value === DEFAULTS.get(key)) options.delete(key);
  else options.set(key, value);
}

/**
 * What the PC runs with. A bad option keeps its default, as it does in the kernel.
 * @param {string} key
 */
export function valueOf(key) {
  const read = READERS.get(key);
  const text = options.get(key) ?? "";
  return read ? read(text) ?? String(DEFAULTS.get(key)) : text;
}

export function chosenOptions() {
  return new Map(options);
}

/**
 * One setting has one name, in whatever order and spelling its options were given.
 * @param {Options} [inForce] what the PC uses in place of a chosen value; "" is the default
 */
export function settingName(inForce) {
  /** @param {string} key */
  function plainValue(key) {
    if (key === "screen" && valueOf("program") !== "timer18") return ""; // only the demo has them
    const text = inForce?.get(key) ?? valueOf(key);
    const isNumber = DECIMAL.test(String(DEFAULTS.get(key)));
    return isNumber && between(0, Infinity)(text) || text.toLowerCase();
  }

  const heeded = valueOf("program") === "tiny" ? PAGES_OPTIONS : DEFAULTS;
  const changed = [...heeded].filter(([key, preset]) => !["", preset].includes(plainValue(key)));
  return formatOptions(changed.map(([key]) => [key, plainValue(key)]));
}

function otherOptions() {
  return [...options].filter(([key, text]) => READERS.get(key)?.(text) === undefined);
}

function showOptions() {
  program.value = valueOf("program");
  for (const button of screenButtons) {
    const isShown = program.value === "timer18" && button.value === valueOf("screen");
    button.setAttribute("aria-pressed", String(isShown));
  }
  delay.value = slider.value = valueOf("delay");
  pacing.value = valueOf("pacing");
  if (!oneOf(hz.options)(valueOf("hz"))) hz.add(new Option(valueOf("hz")));
  hz.value = valueOf("hz");
  more.value = formatOptions(otherOptions());
  // The tiny kernel has no options.
  for (const control of [delay, slider, pacing, hz]) control.disabled = program.value === "tiny";
  show("delay-problem", "");
  writeAddress(options);
}

/**
 * Shows a change that the PC has made itself, and so does not reboot it.
 * @param {string} key
 * @param {string | undefined} text undefined for the default
 */
export function followOption(key, text) {
  if (text === valueOf(key)) return; // a bad option stays in view, beside its message
  const before = options.get(key);
  set(key, text);
  if (options.get(key) !== before) showOptions();
}

/**
 * The value of `hz` that gives this rate.
 * @param {number} rate as the `tick` record has it
 */
export function rateOption(rate) {
  const choices = [valueOf("hz"), ...[...hz.options].map(({ value }) => value)];
  return choices.find((value) => Math.abs(Number(value) / rate - 1) < SAME_RATE) ?? rate.toFixed(0);
}

/**
 * Takes what the visitor has put into a control. Returns false if it is refused.
 * @param {Control} control
 */
function take(control) {
  if (control === more) {
    for (const [key] of otherOptions()) options.delete(key);
    for (const [key, text] of parseOptions(more.value)) set(key, text);
  } else if (control.validity.valid) {
    set(control.name, control.value);
    if (control.name === "screen") options.delete("program");
  } else {
    show("delay-problem",
      `Give a delay of ${delay.min} to ${delay.max} ms. The PC has ${valueOf("delay")}.`);
    return false;
  }
  return true;
}

/**
 * @param {Set<EventTarget | null>} touched what the visitor used before this script had loaded
 * @param {() => void} reboot called after each change
 */
export function watchControls(touched, reboot) {
  /** @type {Control[]} */
  const controls = [program, delay, slider, pacing, hz, more, ...screenButtons];
  const { options: linked, ignored } = readAddress(DEFAULTS);
  for (const [key, text] of linked) set(key, text);
  if (ignored.length) show("ignored", `Not options, and so ignored: ${ignored.join(", ")}`);
  more.value = `${formatOptions(otherOptions())} ${more.value}`;
  for (const target of touched) controls.filter((control) => control === target).forEach(take);
  showOptions();

  for (const control of controls) {
    control.addEventListener(control instanceof HTMLButtonElement ? "click" : "change", () => {
      if (!take(control)) return;
      showOptions();
      reboot();
    });
  }
  form.addEventListener("submit", () => {
    if (delay.validity.valid) reboot();
  });
  // Back and Forward between the page's anchors bring an older address with them.
  addEventListener("popstate", () => writeAddress(options));
  slider.addEventListener("input", () => (delay.value = slider.value));
}
