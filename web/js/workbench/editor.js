// The editor. Only this file knows CodeMirror, which `make web` bundles into it.
import { indentWithTab, isolateHistory } from "@codemirror/commands";
import { cpp } from "@codemirror/lang-cpp";
import { HighlightStyle, StreamLanguage, indentUnit, syntaxHighlighting }
  from "@codemirror/language";
import { simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState, Transaction } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup } from "codemirror";

/** @typedef {{line: number, severity: "error" | "warning", message: string}} Mark */

const nasm = StreamLanguage.define(simpleMode({
  start: [
    { regex: /;.*/, token: "comment" },
    { regex: /"[^"]*"|'[^']*'/, token: "string" },
    { regex: /\d\w*/, token: "number" },
    { regex: /[\w.]+:/, token: "labelName", sol: true },
    { regex: /\s+[a-z%]\w*|(?:%\w+|extern|global|section)\b/, token: "keyword", sol: true },
    { regex: /[\w.]+/, token: "variableName" },
  ],
  languageData: { commentTokens: { line: ";" } },
}));

// The colours are those of the site's listings, so they follow its light and dark schemes.
const colors = syntaxHighlighting(HighlightStyle.define([
  { tag: tags.comment, color: "var(--faint)" },
  { tag: [tags.keyword, tags.typeName], color: "var(--md-code-hl-keyword-color)" },
  { tag: tags.string, color: "var(--md-code-hl-string-color)" },
  { tag: tags.number, color: "var(--md-code-hl-number-color)" },
  { tag: [tags.processingInstruction, tags.labelName], color: "var(--strong)" },
]));
const look = EditorView.theme({
  "&": { height: "100%", fontSize: ".6rem" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.55" },
  ".cm-content:focus-visible": { outline: "none" },
  ".cm-gutters, .cm-panels, .cm-tooltip":
    { background: "var(--card)", color: "var(--faint)", borderColor: "var(--edge)" },
  ".cm-activeLine, .cm-activeLineGutter": { background: "#8892b01f" },
  ".cm-cursor": { borderColor: "currentColor" },
  ".cm-selectionBackground": { background: "#4f8fe655 !important" },
  ".cm-foldGutter": { display: "none !important" }, // This leaves room for 100 columns.
});

export class Editor {
  /** @type {Map<string, EditorState>} by path, so that each file keeps its cursor and its undo */
  #states = new Map();
  #view;
  path = "";

  /**
   * @param {HTMLElement} parent
   * @param {(text: string) => void} onEdit
   */
  constructor(parent, onEdit) {
    this.#view = new EditorView({
      parent,
      dispatchTransactions(transactions, view) {
        view.update(transactions);
        if (transactions.some((each) => each.docChanged && !each.annotation(Transaction.remote)))
          onEdit(view.state.doc.toString());
      },
    });
  }

  /**
   * @param {string} path
   * @param {string} text
   * @param {boolean} isReadOnly
   */
  show(path, text, isReadOnly) {
    this.#states.set(this.path, this.#view.state);
    this.path = path;
    const kept = this.#states.get(path);
    const isCurrent = kept?.doc.toString() === text && kept.readOnly === isReadOnly;
    this.#view.setState(isCurrent ? kept : EditorState.create({
      doc: text,
      extensions: [
        // The page uses this key to run. CodeMirror would insert a line.
        keymap.of([{ key: "Mod-Enter", run: () => true }, indentWithTab]),
        basicSetup, lintGutter(), colors, look, indentUnit.of("    "), EditorView.lineWrapping,
        path.endsWith(".asm") ? nasm : cpp(),
        EditorState.readOnly.of(isReadOnly),
        EditorView.contentAttributes.of({ "aria-label": path, "aria-describedby": "editor-help" }),
      ],
    }));
  }

  /**
   * Changes only the stretch that differs, so that a cursor elsewhere stays where it is.
   * @param {string} text
   * @param {boolean} isRemote true for another tab's edit, which is saved already, and which is not
   *   for this tab to undo
   */
  replace(text, isRemote) {
    const { state } = this.#view;
    const [old, next] = [state.doc.toString(), state.toText(text).toString()];
    if (old === next) return;
    let [from, oldEnd, nextEnd] = [0, old.length, next.length];
    while (old[from] === next[from]) from++;
    while (Math.min(oldEnd, nextEnd) > from && old[oldEnd - 1] === next[nextEnd - 1]) {
      oldEnd--;
      nextEnd--;
    }
    this.#view.dispatch({
      changes: { from, to: oldEnd, insert: next.slice(from, nextEnd) },
      annotations: isRemote ? [Transaction.remote.of(true), Transaction.addToHistory.of(false)]
        : isolateHistory.of("full"),
    });
  }

  /** @param {Mark[]} marks */
  mark(marks) {
    this.#view.dispatch(setDiagnostics(this.#view.state, marks.map(({ line, ...mark }) => {
      const { from, to } = this.#line(line);
      return { from, to, ...mark };
    })));
  }

  /** @param {number} line */
  goTo(line) {
    const { from } = this.#line(line);
    this.#view.dispatch({
      selection: { anchor: from },
      effects: EditorView.scrollIntoView(from, { y: "nearest", yMargin: 60 }),
    });
    this.#view.focus();
  }

  /** @param {number} number A compiler may name the line after the last. */
  #line(number) {
    const { doc } = this.#view.state;
    return doc.line(Math.max(1, Math.min(number, doc.lines)));
  }
}
