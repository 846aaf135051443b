"""tools/records.py turns a saved report into JSON, however it was saved."""

import itertools
import json
import subprocess
import sys

import pytest

from tests.boot.support import ROOT
from tools.records import as_json, read_saved

FAILED = '''\
selftest state=started
check name=cpus result=fail detail="1 of 2 off by 1.25 \\xc2\\xb5s"
selftest state=finished passed=0 failed=1 skipped=0
'''
PASSED = '''\
selftest state=started
check name=stalls result=pass detail=none
selftest state=finished passed=1 failed=0 skipped=0
'''
BOOT = "GRUB says\x1b[0mboot version=1.0.0 multiboot=2 firmware=bios\n"
ERROR = 'error message="bad option hz=fast"\n'


def convert(data, *flags):
    return subprocess.run([sys.executable, ROOT / "tools/records.py", *flags, "-"], input=data,
                          capture_output=True)


def test_the_records_keep_their_order_and_types():
    assert json.loads(convert((BOOT + FAILED).encode()).stdout) == dict(
        format=1, verdict="fail", reason="failed: cpus", records=[
            dict(record="boot", version="1.0.0", multiboot=2, firmware="bios"),
            dict(record="selftest", state="started"),
            dict(record="check", name="cpus", result="fail", detail="1 of 2 off by 1.25 µs"),
            dict(record="selftest", state="finished", passed=0, failed=1, skipped=0)])


def judge(text):
    return as_json(read_saved(text.encode()))


def test_the_last_self_test_decides_wherever_the_log_is_cut():
    for earlier, restart, last in itertools.product(
            ["", PASSED, FAILED, FAILED[:65] + "\n"], ["", BOOT], [PASSED, FAILED]):
        for length in range(len("selftest state=started"), len(last) + 1):
            passed = last == PASSED and "failed=0" in last[:length]
            log = BOOT + earlier + restart + last[:length]
            assert (judge(log)["verdict"] == "pass") == passed, log


def test_a_lost_line_hides_no_failure():
    lines = FAILED.splitlines(keepends=True)
    for lost in lines:
        assert judge(BOOT + PASSED + FAILED.replace(lost, ""))["verdict"] == "fail"


@pytest.mark.parametrize("prefix", [
    "[12:00:{:02}.123] ", "[2026-01-01 12:00:{:02}]", "12:00:{:02}.123 -> ", "1:00:{:02} PM ",
    "2026-01-01T12:00:{:02}.1234567Z ", "Jan 01 12:00:{:02} lab qemu[81]: ", "{:6}\t", "> ",
    "\x1b[32m[{}.000100 0.000100]\x1b[0m ", "vm-1  | ", "\x1b]0;a=b\a\x1b[?25l\x1b(B\x1b[K\0",
    "ts={}.3 level=info "])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_what_a_logger_puts_before_each_line_does_not_matter(prefix, line_end):
    log = BOOT + ERROR + FAILED + BOOT + PASSED
    saved = "".join(prefix.format(number) + line + line_end
                    for number, line in enumerate(log.splitlines()))
    assert judge(saved) == judge(log)
    assert judge(saved)["verdict"] == "pass" and len(judge(saved)["records"]) == 9


@pytest.mark.parametrize("save", [
    lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    lambda text: text.replace("\n", "\r\r\n").encode("utf-8-sig"),
    lambda text: text.replace("\n", " \n    ").encode(),
    lambda text: b"\xff\x00" + text.rstrip().encode(),
    lambda text: text.replace(" ", "\xa0").replace("check", "\x1b[1;32mcheck\x1b[0m").encode(),
], ids=["powershell", "terminal-log", "pasted", "noise-and-no-last-newline", "from-a-page"])
def test_the_way_of_saving_does_not_matter(save):
    assert convert(save(BOOT + PASSED)).stdout == convert((BOOT + PASSED).encode()).stdout != b""


def test_another_kind_of_file_is_refused():
    result = convert(b"\x89PNG\r\n")
    assert (result.returncode, result.stdout) == (1, b"")
    assert b"no report of timer18" in result.stderr


@pytest.mark.parametrize("text, status, last_line", [
    (PASSED, 0, "PASS"), (PASSED + FAILED, 1, "FAIL (failed: cpus)"),
    (PASSED + FAILED[:FAILED.rindex("selftest")], 1,
     "FAIL (failed: cpus; the last self-test did not finish)"),
    (ERROR + PASSED, 2, "FAIL (error: bad option hz=fast)"),
    (ERROR, 1, "FAIL (no self-test finished; error: bad option hz=fast)"),
    (ERROR + FAILED + "boot version=1.1.0\n" + PASSED, 0, "PASS"),
    (PASSED + "boot version=1.1.0\n" + ERROR, 0, "PASS"),
    (PASSED.replace("detail=none", 'warning="\\x1b[2J"'), 0, "PASS (warnings: stalls)")])
def test_check_adds_the_table_and_the_exit_status(text, status, last_line):
    result = convert((BOOT + text).encode(), "--check")
    table = result.stderr.decode()
    assert (result.returncode, table.splitlines()[-1]) == (status, last_line)
    assert json.loads(result.stdout)["verdict"] == last_line[:4].lower()
    assert ("cpus     fail  1 of 2 off by 1.25 µs\n" in table) == ("cpus" in last_line)
    assert "\x1b" not in table
