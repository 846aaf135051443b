// Shows the report: its last lines, the figures in it, and its errors.
import { element, show } from "./dom.js";

const KEPT_LINES = 300;
const END_SLACK_PX = 30;
const log = element("report", HTMLElement);
let scrollPending = false;

export function clearReport() {
  log.replaceChildren();
  for (const id of ["kernel-errors", "more-problem"]) show(id, "");
  for (const figure of document.querySelectorAll(".figures dd")) figure.textContent = "–";
}

/**
 * Shows it under the form if an option caused it, or else under the screen.
 * @param {string} message
 */
export function showError(message) {
  const id = /\boptions?\b|^\w+=/.test(message) ? "more-problem" : "kernel-errors";
  const earlier = element(id, HTMLElement).textContent.split("\n").filter(Boolean);
  show(id, [...new Set([...earlier, message])].join("\n"));
}

/** Follows the end, unless the reader has scrolled back. Once a frame, as measuring is slow. */
function followEnd() {
  if (scrollPending) return;
  scrollPending = true;
  const wasAtEnd = log.scrollHeight - log.scrollTop < log.clientHeight + END_SLACK_PX;
  requestAnimationFrame(() => {
    scrollPending = false;
    if (wasAtEnd) log.scrollTop = log.scrollHeight;
  });
}

/**
 * @param {string} line
 * @param {import("./records.js").ReportRecord} record
 */
export function showRecord(line, { name, fields }) {
  followEnd();
  log.appendChild(document.createElement("span")).textContent = `${line}\n`;
  if (log.childNodes.length > KEPT_LINES) log.firstChild?.remove();

  if (name === "tsc") {
    show("tsc", (Number(fields.hz) / 1e6).toFixed(3));
  } else if (name === "tick") {
    show("tick", Number(fields.hz).toFixed(2));
  } else if (name === "display") {
    show("retrace", fields.retrace);
  } else if (name === "second") {
    show("clock", fields.clock);
    show("lost", fields.lost ?? "–");
    const fps = Number(fields.fps);
    if (fps > 0) show("fps", fps.toFixed(1)); // it is 0 until timer18's first window ends
  } else if (name === "error") {
    showError(fields.message);
  }
}
