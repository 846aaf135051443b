// The page from start to finish.
import { chosenOptions, settingName, valueOf, watchControls } from "./controls.js";
import { element, show } from "./dom.js";
import { downloadParts } from "./download.js";
import { clearWatched, hideExperimentIfLeft, showExperiment, showWatched } from "./experiment.js";
import { follower } from "./follow.js";
import { watchKeys } from "./keys.js";
import { formatOptions, PAGES_OPTIONS } from "./options.js";
import { plotRate, startRun, watchPlot } from "./plot.js";
import { parseRecord } from "./records.js";
import { clearReport, showError, showRecord } from "./report.js";
import { playTone, watchSound } from "./speaker.js";
import { chosenSprite, showSpriteNote, watchSprite } from "./sprite_chooser.js";

/** @import { Boot } from "./machine.js" */
/** @import { Options } from "./options.js" */

const OPTIONAL_CHIPS = ["pit", "acpi"];
const RTC_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d$/;
const MS_PER_MINUTE = 60_000;

/** @type {Options} what the running PC uses in place of a chosen value; "" is the default */
const inForce = new Map();

/**
 * Says that one of the page's own options is bad, if it was given.
 * @param {string} key
 * @param {string} allowed
 */
function refuse(key, allowed) {
  const text = chosenOptions().get(key);
  if (text !== undefined) showError(`bad option ${key}=${text}: use ${allowed}`);
  inForce.set(key, "");
}

/** What the PC's battery clock starts at: `rtc=`, or else the visitor's own time of day. */
function startTime() {
  const text = valueOf("rtc");
  const time = RTC_TIME.test(text) ? Date.parse(`${text}Z`) : NaN;
  if (!Number.isNaN(time)) return time;
  refuse("rtc", "YYYY-MM-DDTHH:MM:SS");
  return Date.now() - new Date().getTimezoneOffset() * MS_PER_MINUTE;
}

/** The chips that `without=` leaves out of the PC. */
function missingChips() {
  const text = valueOf("without");
  const chips = text.toLowerCase().split(",");
  if (chips.every((chip) => OPTIONAL_CHIPS.includes(chip))) return chips;
  refuse("without", "pit, acpi or pit,acpi");
  return [];
}

/** All options but the page's own. */
function commandLine() {
  const options = chosenOptions();
  if (options.has("program") && options.get("program") !== valueOf("program"))
    refuse("program", "one from the list of programs");
  for (const key of PAGES_OPTIONS.keys()) options.delete(key);
  // With a key=value word first, the kernel does not mistake a stray word for its own path.
  return formatOptions(new Map([["screen", "demo"], ...options]));
}

/**
 * Returns a function that takes the lines of one boot's report, and tells the page of them.
 * @param {() => void} reboot
 */
function reportReader(reboot) {
  const follow = follower(chosenOptions(), inForce, reboot);
  return (/** @type {string} */ line) => {
    const record = parseRecord(line);
    showRecord(line, record);
    showWatched(record);
    const before = settingName(inForce);
    follow(record);
    if (settingName(inForce) !== before) {
      startRun(settingName(inForce));
      hideExperimentIfLeft();
      showSpriteNote();
    }
    if (record.name === "second") plotRate(Number(record.fields.fps));
  };
}

async function loadMachine() {
  if (typeof WebAssembly === "undefined") throw new Error("this browser has no WebAssembly");
  const progress = element("progress", HTMLProgressElement);
  const [{ Machine }, parts] = await Promise.all([
    import("./machine.js"),
    downloadParts(valueOf("program"), (fraction) => (progress.value = fraction)),
  ]);
  const machine = new Machine(parts, element("display", HTMLElement));
  watchKeys((scancodes) => machine.type(scancodes));
  return machine;
}

/**
 * @param {Set<EventTarget | null>} touched what the visitor used before this script had loaded
 * @param {(error: unknown) => void} showFailure
 */
export function run(touched, showFailure) {
  let reboots = 0;

  /** The controls work from the start. A change that is made while the PC loads waits for it. */
  async function bootLatest() {
    const number = ++reboots;
    hideExperimentIfLeft();
    const sprite = await chosenSprite();
    showSpriteNote();
    const machine = await loaded;
    machine.stop();
    playTone(0);
    const kernel = await machine.parts.kernel(valueOf("program"));
    if (number !== reboots) return;

    element("loading", HTMLElement).hidden = true;
    clearReport();
    clearWatched();
    inForce.clear();
    const readLine = reportReader(reboot);
    /** @type {Boot} */
    const boot = {
      kernel, commandLine: commandLine(), sprite, time: startTime(), without: missingChips(),
      // Once a reboot is asked for, the old PC's last lines must not change the options.
      onLine: (line) => number === reboots && readLine(line),
      onTone: playTone, onReset: reboot,
    };
    startRun(settingName(inForce));
    show("command-line", boot.commandLine);
    await machine.boot(boot);
  }

  function reboot() {
    bootLatest().catch(showFailure);
  }

  showExperiment();
  watchControls(touched, reboot);
  const loaded = loadMachine();
  watchSprite(reboot);
  watchSound();
  watchPlot();
  reboot();
}
