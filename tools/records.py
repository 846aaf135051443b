#!/usr/bin/env python3
"""Reads the kernel's report: one record a line, a name and then key=value fields.

Run on a saved report, it prints the JSON that `make check` writes. With --check it also prints
that command's table, to standard error, and ends with that command's exit status.
"""

import argparse
import codecs
import json
import re
import sys
import textwrap
from pathlib import Path
from typing import Any, TextIO

FIELD = re.compile(r'([^\s=]+)=("(?:[^"\\]|\\.)*"|\S*)')
ESCAPE = re.compile(rb"\\(x[0-9a-f]{2}|.)")
RECORD = re.compile(r"([A-Za-z_][\w-]*) +[^\s=]+=")
# What a terminal obeys and does not show (ECMA-48): a control sequence, such as a colour; a command
# to its window; any other escape sequence; and the bytes that only fill time or ring the bell.
UNSEEN = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*|[ -/]*[0-~])|[\0\a\x11\x13]")
# A record starts with the word before the line's first field. What stands before that word is the
# logger's own, such as the time, and may begin with fields like `ts=12.3`.
LINE_PREFIX = re.compile(r"^(\w+=\S* +)*[^=]*?(?<!\w)(?=[A-Za-z_][\w-]* +\w+=)")
# Firmware and GRUB write to the same port, and may leave their last line unfinished.
FIRST_RECORD = "boot version="
JSON_FORMAT = 1
FIGURES = ("machine", "cpu", "stalls", "latency")  # the records that follow the table
ADVICE_INDENT = " " * 15

Record = dict[str, Any]


def parse_value(text: str) -> Any:
    if text.startswith('"'):
        raw = ESCAPE.sub(
            lambda match: bytes.fromhex(match[1][1:].decode()) if match[1][1:] else match[1],
            text[1:-1].encode())
        return raw.decode(errors="replace")
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    return float(text) if re.fullmatch(r"-?\d+\.\d+", text) else text


def parse_fields(line: str) -> Record:
    return {key: parse_value(value) for key, value in FIELD.findall(line)}


class Report:
    """The whole records in some serial output, from the `boot` record on."""

    def __init__(self, output: str) -> None:
        start = output.find(FIRST_RECORD)
        self.text = output[start:output.rfind("\n") + 1] if start >= 0 else ""
        self.lines = self.text.splitlines()

    def all(self, name: str) -> list[Record]:
        return [parse_fields(line) for line in self.lines if line.startswith(name + " ")]

    def last(self, name: str) -> Record:
        records = self.all(name)
        if not records:
            raise LookupError(f"no {name} record in:\n{self.text[-2000:]}")
        return records[-1]

    def in_order(self) -> list[Record]:
        """Every record, with its name under the key "record"."""
        return [{"record": match[1], **parse_fields(line)}
                for line in self.lines if (match := RECORD.match(line.strip()))]


def last_self_test(records: list[Record]) -> list[Record]:
    """The records of the last self-test, finished or not, and every error of the same boot."""
    test: list[Record] = []
    errors: list[Record] = []
    its_errors = errors
    running = False
    for record in records:
        name, state = record["record"], record.get("state")
        # A check begins a self-test too, because a log may have lost the line that starts it.
        if (name, state) == ("selftest", "started") or (name == "check" and not running):
            test, its_errors, running = [], errors, True
        if name == "boot":
            errors, running = [], False
            its_errors = its_errors if test else errors
        elif name == "error":
            errors.append(record)
        elif running:
            test.append(record)
            running = (name, state) != ("selftest", "finished")
    return test + its_errors


def named(records: list[Record], name: str) -> list[Record]:
    return [record for record in records if record["record"] == name]


def why_checks_failed(test: list[Record]) -> list[str]:
    """Empty if the self-test finished and no check failed."""
    failed = [str(check.get("name")) for check in named(test, "check")
              if check.get("result") == "fail"]
    # Only the last record of a self-test counts the failures. A log may end in the middle of it.
    counts = [record["failed"] for record in named(test, "selftest")
              if isinstance(record.get("failed"), int)]
    reasons = [f"failed: {', '.join(failed) or counts[0]}"] if failed or any(counts) else []
    if not counts:
        began = named(test, "selftest") or named(test, "check")
        reasons.append("the last self-test did not finish" if began else "no self-test finished")
    return reasons


def as_json(report: Report) -> dict[str, Any]:
    """An error fails the run too: after a bad option, the self-test is not the one asked for."""
    records = report.in_order()
    test = last_self_test(records)
    errors = dict.fromkeys(f"error: {error.get('message')}" for error in named(test, "error"))
    reason = "; ".join([*why_checks_failed(test), *errors])
    verdict = {"verdict": "fail", "reason": reason} if reason else {"verdict": "pass"}
    return {"format": JSON_FORMAT, **verdict, "records": records}


def printable(text: str) -> str:
    """A saved report may come from anyone, and must not send commands to the terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def print_table(report: Report, file: TextIO) -> int:
    """Prints the checks, the figures and the verdict. Returns the exit status: 0 for a pass, 1 if
    a check failed or the self-test did not finish, and 2 if only an error fails the run."""
    test = last_self_test(report.in_order())
    rows = []
    for check in named(test, "check"):
        name, result, detail = (str(check.get(key, "")) for key in ("name", "result", "detail"))
        note = f" (warning: {check['warning']})" if "warning" in check else ""
        rows.append(f"{name:9}{result:6}{detail}{note}")
        rows += textwrap.wrap(str(check.get("advice", "")), 100, initial_indent=ADVICE_INDENT,
                              subsequent_indent=ADVICE_INDENT)
    rows.append("")
    for record in test:
        if record["record"] in FIGURES:
            rows.append(" ".join(value if key == "record" else f"{key}={json.dumps(value)}"
                                 for key, value in record.items()))
    judged = as_json(report)
    warned = ", ".join(str(c.get("name")) for c in named(test, "check") if "warning" in c)
    remark = judged.get("reason") or (warned and f"warnings: {warned}")
    rows += ["", judged["verdict"].upper() + (f" ({remark})" if remark else "")]
    print(*map(printable, rows), sep="\n", file=file)
    return 1 if why_checks_failed(test) else 2 if named(test, "error") else 0


def read_saved(data: bytes) -> Report:
    """Windows PowerShell saves a program's output as UTF-16, a terminal's log may hold colours and
    the time of each line, a web page has no-break spaces, and an editor may drop the last line's
    end. A PC that restarts may do so in the middle of a line."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8", errors="replace")
    text = UNSEEN.sub("", text).replace("\N{NO-BREAK SPACE}", " ")
    lines = text.replace(FIRST_RECORD, "\n" + FIRST_RECORD).splitlines()
    return Report("".join(LINE_PREFIX.sub("", line) + "\n" for line in lines))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="what the serial port gave, or - for standard input")
    parser.add_argument("--check", action="store_true", help="judge it as `make check` does")
    arguments = parser.parse_args()
    name = arguments.file
    try:
        report = read_saved(sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes())
    except OSError as problem:
        sys.exit(f"{name}: {problem.strerror}")
    if not report.lines:
        sys.exit(f'{name}: this is no report of timer18, which starts with "{FIRST_RECORD}"')
    print(json.dumps(as_json(report), indent=1), flush=True)
    return print_table(report, sys.stderr) if arguments.check else 0


if __name__ == "__main__":
    sys.exit(main())
