// Keeps the form and the keys true to the PC, whose own keys can change what it runs.
import { followOption, rateOption, settingName } from "./controls.js";
import { enableKeys } from "./keys.js";
import { PAGES_OPTIONS } from "./options.js";

/** @import { Options } from "./options.js" */
/** @import { ReportRecord } from "./records.js" */

const ENDINGS = ["summary", "verdict"]; // the self-test's page stays up after its run
// The kernel's complaints about options: see kernel/run/options.c and settings.c.
const ONE_REFUSED = /^(?:bad option )?(\w+)[=:]/;
const ALL_REFUSED = "all its options are ignored";

/**
 * Returns a function that takes the records of one boot.
 * @param {Options} booted
 * @param {Options} inForce gets what the PC uses in place of a chosen value, for settingName()
 * @param {() => void} reboot
 * @returns {(record: ReportRecord) => void}
 */
export function follower(booted, inForce, reboot) {
  const bootedSetting = settingName();
  let screen = "";

  /** @param {string} name a screen, "app" for a program, one of ENDINGS, or "" while it boots */
  function enter(name) {
    screen = name;
    enableKeys(name);
  }

  /** @param {string} message of an `error` record */
  function forgetRefused(message) {
    for (const key of booted.keys()) {
      const isRefused = message.includes(ALL_REFUSED) || ONE_REFUSED.exec(message)?.[1] === key;
      if (isRefused && !PAGES_OPTIONS.has(key)) inForce.set(key, "");
    }
  }

  enter("");
  return ({ name, fields }) => {
    if (name === "setting") {
      for (const [key, value] of Object.entries(fields)) {
        inForce.set(key, value);
        if (key !== "screen" || booted.get("screen") !== "tour") followOption(key, value);
      }
      if (fields.screen) enter(fields.screen);
    } else if (name === "second" && fields.screen === "app") {
      enter("app");
    } else if (name === "tick") {
      inForce.set("hz", rateOption(Number(fields.hz)));
      if (screen === "interrupts") followOption("hz", inForce.get("hz"));
    } else if (name === "error") {
      forgetRefused(fields.message);
    } else if (name === "done") {
      enter(screen === "selftest" ? "verdict" : "summary");
    } else if (name === "display" && ENDINGS.includes(screen)) {
      // Enter has started another run with the options of the boot, so the keys' changes are gone.
      // The time that rtc= chose has passed too.
      enter("");
      if (settingName() !== bootedSetting || booted.has("rtc")) reboot();
    }
  };
}
