// When a lesson's link has opened the page: the figures that the lesson asks about, and the way
// back. tools/web/experiments.py writes the link's fragment, as in
// #lesson=07-calibration&experiment=2&watch=tsc.hz,tsc.error_ppm
import { valueOf } from "./controls.js";
import { element, show } from "./dom.js";

const KEPT_LINES = 12;
const LESSON = /^(\d\d)-[\w-]+$/;

const link = new URLSearchParams(location.hash.slice(1));
const linked = new URLSearchParams(location.search);
const card = element("experiment", HTMLElement);
const watched = (link.get("watch") ?? "").split(",");
/** @type {string[]} */
let lines = [];

export function showExperiment() {
  const [lesson, number] = LESSON.exec(link.get("lesson") ?? "") ?? [];
  if (!lesson) return;
  const back = element("lesson", HTMLAnchorElement);
  back.href = `docs/lessons/${lesson}.html#experiment-${Number(link.get("experiment"))}`;
  back.textContent = `Back to lesson ${Number(number)}`;
  card.hidden = false;
}

/** With another program or screen it is no longer that experiment. Other options only vary it. */
export function hideExperimentIfLeft() {
  const isSame = valueOf("program") === (linked.get("program") ?? "timer18")
    && valueOf("screen") === (linked.get("screen") ?? "demo");
  if (card.hidden || isSame) return;
  card.hidden = true;
  history.replaceState(null, "", location.pathname + location.search); // or a reload would show it
}

export function clearWatched() {
  lines = [];
  show("watched", "");
}

/** @param {import("./records.js").ReportRecord} record */
export function showWatched({ name, fields }) {
  const figures = Object.entries(fields).filter(([key]) => watched.includes(`${name}.${key}`));
  if (figures.length === 0) return;
  const line = [name, ...figures.map((figure) => figure.join("="))].join(" ");
  lines = [...lines, line].slice(-KEPT_LINES);
  show("watched", lines.join("\n"));
  const box = element("watched", HTMLElement);
  box.scrollTop = box.scrollHeight;
}
