// The course, as tools/web/workbench.py describes it in course.json.
import { downloadFiles } from "../download.js";

/**
 * @typedef {object} Course
 * @property {Lab[]} labs
 * @property {string[]} tiny the paths of the tiny kernel's source files
 * @property {string[]} headers
 * @property {string[]} includeFolders
 * @property {Record<string, string>} texts every file, by path
 * @property {Record<number, string>} exceptions the CPU's exceptions, by vector
 * @typedef {object} Lab
 * @property {string} name
 * @property {string} title
 * @property {string[]} files
 * @property {string[]} solutions
 * @property {number} lesson
 * @property {string} lessonPage
 * @property {number} minutes
 * @property {Rest} run
 * @property {Rest} check
 * @typedef {object} Rest all that is linked with an answer
 * @property {string} object
 * @property {boolean} checksArrays whether it reports an index or a write outside an array
 * @property {Record<string, string>} renamed functions that the answer must call by another name
 */

/** @returns {Promise<Course>} */
export async function downloadCourse() {
  const [json] = await downloadFiles(["course.json"], () => {});
  return JSON.parse(new TextDecoder().decode(json));
}

/**
 * @param {Course} course
 * @param {string} typed a name, as for `make lab N=`
 */
export function findLab(course, typed) {
  const word = typed.trim().toLowerCase();
  return course.labs.find((lab) => lab.name === word) ?? null;
}

/**
 * The files that the student edits.
 * @param {Course} course
 * @param {Lab | null} lab null stands for the tiny kernel
 */
export function ownFiles(course, lab) {
  const tinyHeaders = course.headers.filter((path) => path.startsWith("labs/tiny/"));
  return lab ? lab.files : [...course.tiny, ...tinyHeaders].sort();
}

/** @param {Course} course */
export function labFiles(course) {
  return course.labs.flatMap((lab) => lab.files);
}

/**
 * As for `make handin`, an empty file is not an answer, and nor is a task with other spacing.
 * @param {string} text
 * @param {string} task
 */
export function isAnswer(text, task) {
  const [words, blank] = [text, task].map((each) => each.trim().replace(/\s+/g, " "));
  return words !== "" && words !== blank;
}

/** @param {string} path */
export function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}
