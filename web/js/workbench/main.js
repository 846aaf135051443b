// The workbench: chooses the lab, and carries out Run, Check and Stop.
import { create, element, show } from "../dom.js";
import { downloadFiles } from "../download.js";
import { Background } from "./background.js";
import { build, buildParts } from "./build.js";
import { downloadCourse, findLab } from "./course.js";
import { Files } from "./files.js";
import { Result } from "./result.js";
import { RUN_PARTS, SILENT_SECONDS, run } from "./run.js";
import { Timeline } from "./timeline.js";
import { Transfer } from "./transfer.js";
import { Work } from "./work.js";

const JUDGE_PARTS = ["v86-stepped.wasm", "judges.zip", "python_stdlib.zip", "pyodide.asm.wasm"];
const SIGNS = { "passed": "✓", "changed since it passed": "●", "begun": "●" };

const chooser = element("lab", HTMLSelectElement);
const [runButton, checkButton, stopButton] =
  ["run", "check", "stop"].map((id) => element(id, HTMLButtonElement));

const course = await downloadCourse();
const work = new Work(course.texts);
const files = new Files(course, work);
const result = new Result(files);
const timeline = new Timeline(files);
const judge = new Background("judge.js");

/** @type {import("./course.js").Lab | null} */
let lab = null;
/** One thing happens at a time, and whatever starts ends the thing before it. */
let current = new AbortController();

/** @param {(signal: AbortSignal) => Promise<void>} action */
async function start(action) {
  current.abort();
  const { signal } = current = new AbortController();
  stopButton.disabled = false;
  result.basis = null;
  timeline.hide();
  try {
    await action(signal);
  } catch (error) {
    if (!signal.aborted) {
      result.tell("bad", "The workbench could not go on", [/** @type {Error} */ (error).message],
        "Your work is kept. Try again, or reload the page.");
    }
  }
  if (signal !== current.signal) return;
  if (document.activeElement === stopButton) runButton.focus();
  stopButton.disabled = true;
}

/**
 * @param {string} what
 * @param {string[]} names
 * @param {AbortSignal} signal
 */
async function load(what, names, signal) {
  result.tell("busy", `Loading ${what}…`);
  const parts = await downloadFiles(names, (done) => signal.aborted || result.showProgress(done));
  signal.throwIfAborted();
  return parts;
}

/**
 * @param {import("./course.js").Rest | null} rest
 * @param {AbortSignal} signal
 */
async function compile(rest, signal) {
  result.bringIntoView();
  await load("the compilers", buildParts(rest), signal);
  result.tell("busy", "Building…");
  const texts = result.basis = files.texts();
  const built = await build(course, texts, rest, signal);
  files.mark(result.isOutOfDate ? [] : built.messages);
  const lines = built.messages.map(({ path, line, severity, message }) =>
    `${severity}: ${path ? `${path}:${line}: ` : ""}${message}`);
  return { ...built, lines, texts };
}

/** @param {import("./build.js").Message[]} messages */
function goToFirstError(messages) {
  const first = messages.find(({ severity, path }) => severity === "error" && files.find(path));
  if (first && !result.isOutOfDate) files.open(first.path, first.line);
}

/** @param {AbortSignal} signal */
async function buildAndRun(signal) {
  const { kernel, messages, lines } = await compile(lab?.run ?? null, signal);
  if (!kernel) {
    result.tell("bad", "The kernel does not build", lines);
    return goToFirstError(messages);
  }
  await load("the PC", RUN_PARTS, signal);
  /** @param {string} place where the CPU is, or "" while the kernel prints */
  const tellRunning = (place) => result.tell("calm",
    place ? `Running, but nothing was printed for ${SILENT_SECONDS} s` : "Running",
    place ? [...lines, `place: ${place}`] : lines, "Click the screen to type on the PC.");
  tellRunning("");
  element("display", HTMLElement).scrollIntoView({ block: "nearest" });
  const { hasFailed, observed } = await run(course, kernel, signal, tellRunning);
  if (signal !== current.signal) return;
  result.tell(hasFailed ? "bad" : "calm", hasFailed ? "The kernel has failed" : "Stopped",
    [...lines, `${hasFailed ? "observed" : "place"}: ${observed}`]);
}

/** @param {AbortSignal} signal */
async function check(signal) {
  if (!lab) return;
  const { name, solutions } = lab;
  const { kernel, messages, lines, culprit, texts } = await compile(lab.check, signal);
  const [emulator, judges] = await load("the checker", JUDGE_PARTS, signal);
  result.tell("busy", "Checking…");
  /** @type {import("./judge.js").Verdict} */
  const verdict = await judge.ask({ lab: name, kernel, culprit, emulator, judges }, signal);

  const told = [...lines, ...verdict.lines];
  const label = `Lab ${name}`;
  if (verdict.solved) {
    work.notePassed(texts);
    const links = solutions.flatMap((path, index) => [index ? ", " : "",
      create("a", { href: `${path}.html`, textContent: path })]);
    result.tell("good", `${label} is solved`, told, "Compare yours with ", ...links, ". ",
      "TCC does not optimise, so a missing volatile shows only in make lab, which uses GCC.");
  } else if (verdict.hasMistake) {
    result.tell("bad", `${label} is not solved yet`, told, timeline.show(verdict.events));
  } else {
    result.tell("calm", "No mistake in the parts that were checked", told,
      "Download your answer, and check the other parts with make lab.");
  }
  result.bringIntoView();
  goToFirstError(messages);
}

function followAddress() {
  const query = new URLSearchParams(location.search);
  const typed = query.get("lab") ?? "";
  lab = findLab(course, typed);
  chooser.value = lab?.name ?? "";
  checkButton.hidden = element("about", HTMLElement).hidden = !lab;
  if (lab) {
    show("minutes", String(lab.minutes));
    show("lesson", `lesson ${lab.lesson}`);
    element("lesson", HTMLAnchorElement).href = lab.lessonPage;
  }
  files.choose(lab, query.get("file") ?? "");
  start(async (signal) => {
    await load("the compilers", [...buildParts(lab?.run ?? null), ...RUN_PARTS], signal);
    if (typed.trim() && !lab) {
      result.tell("bad", `There is no lab "${typed}"`, [], "Choose a lab from the list.");
    } else {
      result.tell("calm", "Ready", [], lab
        ? "Run boots the tiny kernel with your code in it. Check tests your code, as make lab does."
        : "Change any file of the tiny kernel, and press Run. Or choose a lab from the list.");
    }
  });
}

/** @param {string} name of a lab, or "" for the tiny kernel */
function goToLab(name) {
  history.pushState(null, "", name ? `?lab=${name}` : location.pathname);
  followAddress();
}

/** @param {string} path one of the student's files */
function visit(path) {
  const owner = course.labs.find((each) => each.files.includes(path)) ?? null;
  if (owner !== lab) goToLab(owner?.name ?? "");
  files.open(path);
}

function showProgress() {
  for (const option of chooser.options) {
    const listed = findLab(course, option.value);
    if (!listed) continue;
    const [progress, title] = [work.progress(listed), `${listed.name}: ${listed.title}`];
    option.text = progress === "untouched" ? title : `${SIGNS[progress]} ${title} (${progress})`;
  }
}

new Transfer(course, work, files, visit);
work.addEventListener("change", () => {
  showProgress();
  result.showAge();
});
chooser.onchange = () => goToLab(chooser.value);
addEventListener("popstate", followAddress);
runButton.onclick = () => start(buildAndRun);
checkButton.onclick = () => start(check);
stopButton.onclick = () => {
  result.tell("calm", "Stopped");
  current.abort();
};
element("bench", HTMLElement).onkeydown = (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  start(event.shiftKey && lab ? check : buildAndRun);
};
for (const control of [chooser, runButton, checkButton]) control.disabled = false;
showProgress();
followAddress();
