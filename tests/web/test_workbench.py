"""The workbench's editor, storage and Run. test_workbench_check.py has Check."""

import hashlib
import re
import tarfile

from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from tests.web.browser import CHECKOUT, PHONE, SITE
from tests.web.workbench import KEY, Workbench, line_of, source
from tools.lab.catalog import COURSE, blank_of

GOLD = (255, 194, 36)  # the sprite
MAIN, PIT = "labs/tiny/main.c", "labs/pit.c"
MARKUP = '<img src=x onerror="document.title=1"></script>'


def test_each_lab_opens_its_task_and_is_linked_with_its_lesson(page):
    bench = Workbench(page).load("?lab=%20PIT&utm_source=mail")
    assert bench.shown().startswith("/* Lab pit:")
    for lab in COURSE:
        bench.choose_lab(lab.name)
        assert page.driver.current_url.endswith(f"?lab={lab.name}")
        assert page.texts("#tabs button") == [file.split("/")[-1] for file in lab.files]
        assert source(blank_of(lab.files[0])).startswith(bench.shown()[:300])
        lesson = page.find("#lesson").get_dom_attribute("href")
        assert lesson.startswith(f"docs/lessons/{lab.lesson:02}-")
        assert f'workbench.html?lab={lab.name}"' in (SITE / lesson).read_text()
    page.driver.back()
    page.wait(lambda: page.find("#lab").get_property("value") == COURSE[-2].name)


def test_the_tiny_kernel_is_changed_built_and_booted(page):
    bench = Workbench(page).load("?lab=" + MARKUP.replace(" ", "%20"))
    assert page.text("#headline") == f'There is no lab "{MARKUP}"'
    files = {file.name for file in CHECKOUT.glob("labs/tiny/*") if file.suffix != ".ld"}
    assert set(page.texts("#file option")) == files

    bench.write(MAIN, source(MAIN, "version=tiny", MARKUP.replace('"', '\\"')))
    bench.type(Keys.CONTROL, Keys.ENTER)
    page.wait(lambda: "second" in page.text("#report"))
    assert (page.text("#headline"), bench.findings()) == ("Running", [])
    assert page.text("#report").startswith(f"boot {MARKUP}\n")
    assert not page.texts("#bench img[src=x]")
    second = dict(re.findall(r"(\w+)=([\d.]+)", page.text("#report").splitlines()[-1]))
    assert 69 < float(second["fps"]) < 72
    assert int(second["tsc"]) < 2e9  # so the first frame came within a second of power-on
    page.wait(lambda: page.find_color(GOLD))
    bench.type("a")  # for the editor only
    page.click("#keys button")
    page.find("#display").send_keys("s")
    page.wait(lambda: "key code=31" in page.text("#report"))
    assert re.findall(r"key code=(\d+)", page.text("#report")) == ["57", "31"]


def test_a_compilers_error_leads_to_its_line(shared_page):
    page, bench = shared_page, Workbench(shared_page).enter("idt")
    c, asm = source(blank_of("labs/idt.c")), source(blank_of("labs/idt.asm"))
    for path, text, words, said in [
        ("labs/idt.c", c + "int wrong = missing;\n", "int wrong", "'missing' undeclared"),
        ("labs/idt.c", c + "void f(void) { unknown(); }\n", "unknown()", "implicit declaration"),
        ("labs/idt.c", c + "extern int absent; int *p = &absent;\n", "extern int absent",
         "undefined symbol 'absent'"),
        ("labs/idt.asm", asm + "    mov eax, [\n", "mov eax, [", "expression syntax error"),
    ]:
        bench.store({"labs/idt.c": c, path: text})
        bench.choose_lab("idt")
        assert bench.press("#run") == "The kernel does not build"
        line = line_of(text, words)
        assert bench.findings()[0].startswith(f"error: {path}:{line}: {said}")
        assert bench.cursor() == (path.removeprefix("labs/"), line)
        page.wait(lambda: page.texts(".cm-lint-marker-error"))
    bench.choose_file("labs/idt.c")
    page.click("#findings a")
    assert bench.cursor() == ("idt.asm", line)


def test_a_fault_is_named_and_an_endless_loop_is_stopped(shared_page):
    page, bench = shared_page, Workbench(shared_page).enter("pit")

    def run(code):
        text = source("labs/tiny/pit.c", "    pic_unmask(", f"    {code}\n    pic_unmask(")
        bench.store({PIT: text})
        assert bench.press("#run") == "Running"
        return f"{PIT}:{line_of(text, code)}"

    for code, said in [
        ("pit_ticks = divisor / pit_ticks;", "CPU exception 0 (divide error) came at"),
        ('__asm__ volatile("pushl $2; pushl $0x7778; pushl $0; iret");',
         "CPU exception 13 (general protection) came at"),
        ('static int none[2]; __asm__ volatile("lidt %0; int $3" : : "m"(none[0]));',
         "the PC reset itself, as after a triple fault, at"),
    ]:
        place = run(code)
        page.wait(lambda: page.text("#headline") == "The kernel has failed")
        assert bench.findings() == [f"observed: {said} {place}"]
    assert all("panicked" in said for said in page.complaints())  # v86 logs where it gives up

    # The tests' clock moves only when it is read, and this loop never reads it.
    page.script("window.read = performance.now; performance.now = () => (stall(1), read())")
    place = run('print("looping\\n"); for (;;) {}')
    page.wait(lambda: "looping" in page.text("#report"))
    page.script("performance.now = read")
    page.click("#stop")
    page.wait(bench.findings)
    assert (page.text("#headline"), bench.findings()) == (
        "Stopped", [f"place: the CPU was at {place}"])

    # The assembler would need days for this.
    bench.store({"labs/idt.asm": "%rep 999999\n%rep 999999\n%assign n 1\n%endrep\n%endrep\n"})
    bench.choose_lab("idt")
    page.click("#run")
    page.wait(lambda: page.text("#headline") == "Building…")
    assert bench.press("#stop") == "Stopped"
    bench.choose_lab("pit")
    assert bench.press("#run") == "Running"
    bench.press("#stop")


def test_work_survives_a_reload_another_lab_and_a_second_tab(shared_page):
    page, bench = shared_page, Workbench(shared_page).enter("pit")
    bench.type(Keys.CONTROL, Keys.HOME, Keys.NULL, "one ")
    work = "one " + source(blank_of(PIT))
    assert page.script("return localStorage[arguments[0]]", KEY + PIT) == work
    bench.choose_lab("pic")
    assert bench.shown().startswith("/* Lab pic")
    bench = Workbench(page).load("?lab=pit")
    assert bench.shown().startswith("one /* Lab pit")

    first = page.driver.current_window_handle
    page.driver.switch_to.new_window("tab")
    try:
        Workbench(page).load("?lab=pit").type(Keys.CONTROL, Keys.HOME, Keys.NULL, "two ")
    finally:
        page.driver.close()
        page.driver.switch_to.window(first)
    page.wait(lambda: bench.shown().startswith("two one /* Lab pit"))

    page.click("#reset")
    assert page.script("return localStorage[arguments[0]]", KEY + PIT) is None
    bench.type(Keys.CONTROL, "z")
    assert page.script("return localStorage[arguments[0]]", KEY + PIT) == f"two {work}"

    page.script("for (let size = 1 << 23; size >= 1; size /= 2)"
                "  try { localStorage[size] = 'x'.repeat(size); } catch {}")  # fills the storage
    bench.type(Keys.CONTROL, Keys.HOME, Keys.NULL, "three ")
    bench.choose_lab("pic")
    bench.choose_lab("pit")
    assert bench.shown().startswith("three two one")
    assert "Download the file before you leave" in page.text("#file-problem")
    page.click("#reset")


def test_work_from_version_1_2_0_opens_whole_in_the_renamed_lab(shared_page, tmp_path):
    page, bench = shared_page, Workbench(shared_page).enter("pit")
    old_names = {"divisor": "1_divisor", "slowticks": "4_slow_ticks", "retrace": "5_retrace",
                 "calibration": "6_calibration", "handler": "2_handler", "fps": "3_fps"}
    work = {name: f"/* my {name}, é {MARKUP} */\n" + "int x;\n" * 500 for name in old_names}
    bench.store({f"labs/{old}.c": work[name] for name, old in old_names.items()})
    bench.load("?lab=handler")
    page.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
    for name in old_names:
        if name == "handler":
            page.click("#removed-work button")
        else:
            bench.choose_lab(name)
            assert f'#include "labs/addons/{name}.h"' in page.text("#file-problem")
            page.click("#download")
        file = tmp_path / ("2_handler.c" if name == "handler" else f"{name}.c")
        page.wait(lambda: file.exists() and file.read_text() == work[name])

    bench.type(Keys.CONTROL, Keys.HOME, Keys.NULL, "new ")
    assert page.script("return localStorage[arguments[0]]",
                       KEY + "labs/fps.c") == "new " + work["fps"]
    page.click("#reset")
    assert bench.load("?lab=fps").shown().startswith("/* Lab fps")


def test_a_file_is_opened_as_editors_save_it_and_a_bad_one_loses_nothing(shared_page, tmp_path):
    page, bench = shared_page, Workbench(shared_page).enter("idt")

    def open_file(name, content):
        (tmp_path / name).write_bytes(content)
        page.find("#upload").send_keys(str(tmp_path / name))

    for encoding in ("utf-8-sig", "utf-16"):
        open_file("idt.asm", f"; {encoding} é\r\nnop\r\n".encode(encoding))
        page.wait(lambda: page.script("return localStorage[arguments[0]]", KEY + "labs/idt.asm")
                  == f"; {encoding} é\nnop\n")
    for content, said in [(b"\x7fELF\0", "not a text file"), (b"", "empty"),
                          (b" " * 200_001, "over 200 kB")]:
        open_file("idt.asm", content)
        page.wait(lambda: said in page.text("#file-problem"))
        assert bench.shown() == "; utf-16 é\nnop\n"


def test_on_a_phone_it_fits_and_the_keyboard_can_leave_the_editor(page):
    bench = Workbench(page).load("?lab=pit&file=tiny.h", PHONE)
    assert not page.scrolls_sideways()
    bench.type("typed")
    assert "typed" not in bench.shown() and "only to read" in page.text("#saved")
    assert "tiny/pit.c" not in page.texts("#file option")  # the solution
    bench.choose_file(PIT)
    bench.type(Keys.TAB)
    assert bench.shown().startswith("    /* Lab pit")
    ActionChains(page.driver).send_keys(Keys.ESCAPE, Keys.TAB, "n").perform()  # N: the next page
    assert page.script("return document.activeElement.id") == "download"


def test_only_this_page_loads_the_compilers_and_it_shows_the_progress(page):
    page.open()
    page.settle(lambda: not page.find("#loading").is_displayed())
    assert not [url for url in page.requests() if re.search("tcc|nasm|pyodide|editor", url)]

    script = page.devtools("Page.addScriptToEvaluateOnNewDocument", source="""
        window.shown = [];
        new MutationObserver((changes) => changes.forEach(({target}) => shown.push(target.value)))
          .observe(document, {subtree: true, attributeFilter: ["value"]});""")
    try:
        Workbench(page).load()
    finally:
        page.devtools("Page.removeScriptToEvaluateOnNewDocument", **script)
    assert any(0 < value < 1 for value in page.script("return shown"))
    asked = page.script("return performance.getEntriesByType('resource').map(({name}) => name)")
    assert any("tcc.wasm" in url for url in asked) and not any("pyodide" in url for url in asked)


def test_a_file_that_does_not_load_is_named_and_can_be_tried_again(page):
    try:
        page.devtools("Network.setBlockedURLs", urls=["*/course.json"])
        Workbench(page).load()
        assert "course.json did not load" in page.text("#advice")
        page.devtools("Network.setBlockedURLs", urls=["*/tcc.wasm"])
        bench = Workbench(page).load()
        assert bench.findings() == ["tcc.wasm did not load (no answer from the server)"]
    finally:
        page.devtools("Network.setBlockedURLs", urls=[])
    assert bench.press("#run") == "Running"
    bench.press("#stop")


def test_the_site_carries_the_source_of_tcc():
    with tarfile.open(SITE / "licences/tcc-source.tar") as archive:
        files = {member.name.split("/", 1)[1]: archive.extractfile(member).read()
                 for member in archive if member.isfile()}
    control = next(text.decode() for name, text in files.items() if name.endswith(".dsc"))
    sums = re.findall(r"^ (\w{64}) \d+ (\S+)$", control, re.M)
    assert sums and all(hashlib.sha256(files[name]).hexdigest() == sum for sum, name in sums)
    assert {"build.sh", "tcc.patch", "array_checks.h", "wasi.h"} <= set(files)
    assert "@codemirror/view" in (SITE / "licences/codemirror.txt").read_text()
