// What a message of TCC means for `make lab`, which uses GCC.

/** @param {string[]} starts regular expressions */
const startsWithAny = (...starts) => new RegExp(`^(${starts.join("|")})`);

// TCC only warns of these, and `make lab` refuses them.
const REFUSED = startsWithAny("implicit declaration of function", "function might return no value",
  "'return' with no value", "void function returns a value", "assignment of read-only location",
  "static storage ignored", "storage mismatch", "Ignoring unknown preprocessing", "pasting ");
const REFUSED_BY_NEW_GCC = startsWithAny("assignment makes", "assignment from incompatible",
  "pointer/integer mismatch in conditional");
// tools/web/compilers/ words its own refusals so.
const TCC_ONLY = startsWithAny("TCC lacks", "can't cross compile long double",
  "include file '(cpuid|iso646|limits|stdatomic|\\w+intrin)\\.h'");
// Each of these is a mistake, or else right code that TCC does not know.
const PERHAPS_TCC_ONLY = startsWithAny("in asm: (?!a register has)", "asm constraint",
  "unknown constraint", "invalid (clobber|operand reference)", "cannot use byte register",
  "implicit declaration of function '__", "'__\\w+' undeclared", "a function is defined inside",
  "initializer element is not", "constant expression expected", "malformed #pragma",
  "index too large", "too many initializers", "the compiler itself failed", "TCC cannot tell",
  '.*\\(got "__VA_OPT__');
const OBSTACLE = "the page's compiler is the obstacle, and make lab may accept the answer.";

/** GCC leaves out code that can never run, and with it the names that such code uses. */
export const UNLESS_NEVER_RUN = `If the code that uses it can never run, only ${OBSTACLE}`;

/** @param {string} message */
function noteOn(message) {
  if (TCC_ONLY.test(message.replace(/^in asm: /, ""))) return `Only ${OBSTACLE}`;
  if (PERHAPS_TCC_ONLY.test(message)) return `If the code is right, only ${OBSTACLE}`;
  if (REFUSED_BY_NEW_GCC.test(message)) {
    return "GCC refuses this since version 14. With an older one, make lab may accept the answer.";
  }
  return "";
}

/**
 * @param {string} kind "warning", "error" or "fatal"
 * @param {string} message
 * @returns {{severity: "warning" | "error", message: string}}
 */
export function likeGcc(kind, message) {
  if (kind === "warning" && !REFUSED.test(message) && !REFUSED_BY_NEW_GCC.test(message)) {
    return { severity: "warning", message };
  }
  const note = noteOn(message);
  const stop = message.endsWith("?") ? "" : ".";
  return { severity: "error", message: note ? `${message}${stop} ${note}` : message };
}
