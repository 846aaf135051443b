"""The workbench's editor, storage and Run. test_workbench_check.py has Check."""

import hashlib
import io
import re
import tarfile
import zipfile

from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from tests.boot.support import make
from tests.web.browser import CHECKOUT, LAPTOP, PHONE, SITE
from tests.web.workbench import KEY, Workbench, line_of, source
from tools.lab.catalog import COURSE, blank_of
from tools.marking.answers import collect
from tools.marking.files import in_zip

GOLD = (255, 194, 36)  # the sprite
MAIN, PIT = "labs/tiny/main.c", "labs/pit.c"
MARKUP = '<img src=x onerror="document.title=1"></script>'


def saved(page, path):
    return page.script("return localStorage[arguments[0]]", KEY + path)


def open_files(page, folder, contents, answer=None):
    """Returns the page's question, which must come just if there is an `answer` to give."""
    for name, content in contents.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    page.script("""const answer = arguments[0];
        window.asked = null;
        window.confirm = (question) => (asked = question, answer);
        for (const id of ["saved", "file-problem"]) document.getElementById(id).textContent = "";
        """, answer)
    page.find("#upload").send_keys("\n".join(str(folder / name) for name in contents))
    page.settle(lambda: page.script("return asked") or page.text("#saved") or page.problems())
    question = page.script("return asked")
    assert (question is None) == (answer is None), question
    return question


def zip_of(contents):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in contents.items():
            writer.writestr(name, content)
    return archive.getvalue()


def contents_of(archive):
    with zipfile.ZipFile(archive) as reader:
        return {name: reader.read(name).decode() for name in reader.namelist()}


def download_all(page, folder):
    page.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
    page.click("#handin")
    page.settle(lambda: zipfile.is_zipfile(folder / "handin.zip"))
    return folder / "handin.zip"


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

    bench.write(MAIN, source(MAIN, "version=tiny", MARKUP.replace('"', '\\"'),
                             "(PIT_MAX_DIVISOR)", "(11932)"))
    bench.type(Keys.CONTROL, Keys.ENTER)
    page.wait(lambda: "second" in page.text("#report"))
    assert (page.text("#headline"), bench.findings()) == ("Running", [])
    assert page.text("#report").startswith(f"boot {MARKUP}\n")
    assert not page.texts("#bench img[src=x]")
    second = dict(re.findall(r"(\w+)=([\d.]+)", page.text("#report").splitlines()[-1]))
    assert 69 < float(second["fps"]) < 72
    # The first frame came within a second of power-on, and a second is true at this faster tick.
    assert 1.4e9 < int(second["tsc"]) < 2e9
    assert second["clock"] == "18" and int(second["irqs"]) > 140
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


def test_a_result_is_not_left_under_the_sites_header(shared_page):
    page, bench = shared_page, Workbench(shared_page).enter("pit")
    bench.write(PIT, "wrong")
    page.resize(LAPTOP)
    page.script("scrollBy(0, headline.getBoundingClientRect().top)")
    bench.press("#run")
    assert page.box("#headline")["top"] >= page.box(".md-header")["bottom"]


def test_a_fault_is_named_and_an_endless_loop_is_stopped(shared_page):
    page, bench = shared_page, Workbench(shared_page).enter("pit")

    def run(code):
        text = source("labs/tiny/pit.c", "    pic_unmask(", f"    {code}\n    pic_unmask(")
        bench.store({PIT: text})
        assert bench.press("#run") == "Running"
        return f"{PIT}:{line_of(text, '    pic_unmask(') - 1}"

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
    place = run('print("looping\\n");\nfor (;;) {}')
    page.wait(lambda: "looping" in page.text("#report"))
    assert page.text("#headline") == "Running"
    page.script("performance.now = read; stall(3001)")
    page.settle(bench.findings)
    assert (page.text("#headline"), bench.findings()) == (
        "Running, but nothing was printed for 3 s", [f"place: the CPU is at {place}"])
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
    assert saved(page, PIT) == work
    bench.choose_lab("pic")
    assert bench.shown().startswith("/* Lab pic")
    bench = Workbench(page).load("?lab=pit")
    assert bench.shown().startswith("one /* Lab pit")

    bench.type(Keys.CONTROL, Keys.HOME, Keys.NULL, Keys.DOWN, Keys.DOWN, "mine")
    first = page.driver.current_window_handle
    page.driver.switch_to.new_window("tab")
    try:
        other = Workbench(page).load("?lab=pic")
        other.type("another lab")
        other.choose_lab("pit")
        other.type(Keys.CONTROL, Keys.HOME, Keys.NULL, "two ")
    finally:
        page.driver.close()
        page.driver.switch_to.window(first)
    page.wait(lambda: bench.shown().startswith("two one /* Lab pit"))
    assert page.text(".cm-lineNumbers .cm-activeLineGutter") == "3"
    bench.type(Keys.CONTROL, "z")  # This undoes this tab's own typing.
    assert saved(page, PIT) == f"two {work}"

    page.click("#reset")
    assert saved(page, PIT) is None
    bench.type(Keys.CONTROL, "z")
    assert saved(page, PIT) == f"two {work}"

    page.script("for (let size = 1 << 23; size >= 1; size /= 2)"
                "  try { localStorage[size] = 'x'.repeat(size); } catch {}")  # fills the storage
    bench.type(Keys.CONTROL, Keys.HOME, Keys.NULL, "three ")
    bench.choose_lab("pic")
    bench.choose_lab("pit")
    assert bench.shown().startswith("three two one")
    assert "Download your work before you leave" in page.text("#file-problem")
    page.script("localStorage.clear()")
    page.click("#reset")


def test_start_over_in_a_full_storage_leaves_the_stored_answer_until_there_is_room(shared_page):
    page, bench = shared_page, Workbench(shared_page).enter("pit")
    bench.write(PIT, "mine")
    page.script("""for (let size = 1 << 23; size; size >>= 1) {
          try { localStorage.setItem("filler", (localStorage.filler ?? "") + "x".repeat(size)); }
          catch {}
        }""")
    page.click("#reset")
    assert saved(page, PIT) == "mine" and "storage is full" in page.text("#file-problem")
    page.script("localStorage.removeItem('filler')")
    bench.write(PIT, "new")
    assert saved(page, PIT) == "new" and page.problems() == []
    assert '"mine"' in page.script(f"return localStorage['timer18.workbench.earlier.v1:{PIT}']")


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


def test_a_tiny_h_from_version_1_2_0_still_builds(shared_page):
    """It declares nothing of tick.c, which the student's other files now use."""
    header = re.sub(r".*\btick_.*\n", "", source("labs/tiny/tiny.h")) + "#define MINE\n"
    bench = Workbench(shared_page).enter("")
    bench.store({"labs/tiny/tiny.h": header})
    assert (bench.press("#run"), bench.findings()) == ("Running", [])
    bench.press("#stop")


def test_a_file_is_opened_as_editors_save_it_and_a_bad_one_loses_nothing(shared_page, tmp_path):
    page, bench = shared_page, Workbench(shared_page).enter("idt")

    open_files(page, tmp_path, {"idt.asm": "; é\n".encode("latin-1")})
    assert "save the file as UTF-8" in page.text("#file-problem")
    for encoding in ["utf-8-sig", "utf-16"]:
        open_files(page, tmp_path, {"idt.asm": f"; {encoding} é\r\nnop\r\n".encode(encoding)},
                   True)
        assert saved(page, "labs/idt.asm") == f"; {encoding} é\nnop\n"
    for name, content, said in [
        ("idt.asm", b"\x7fELF\0", "not a text file"), ("idt.asm", b"", "empty"),
        ("idt.asm", b" " * 200_001, "over 200 kB"), ("notes.txt", "x", "which lab"),
        ("a.zip", "x" * 99, "cannot be unpacked"), ("a.zip", zip_of({"a.c": "x"}), "no answer"),
        ("a.zip", zip_of({"idt.asm": " " * 200_001}), "idt.asm is over 200 kB"),
        ("a.zip", zip_of({"a/idt.asm": "a", "b/idt.asm": "b"}), "both become labs/idt.asm"),
    ]:
        open_files(page, tmp_path, {"pic.c": "good", name: content})
        assert said in page.text("#file-problem")
        assert (bench.shown(), saved(page, "labs/pic.c")) == ("; utf-16 é\nnop\n", None)


def test_an_opened_file_goes_to_its_own_lab_and_replaces_work_only_if_agreed(shared_page, tmp_path):
    page, bench = shared_page, Workbench(shared_page).enter("pit")
    bench.write(PIT, "mine")
    for name, path in {
        "pic.c": "pic.c", "idt (1).asm": "idt.asm", "IDT - Copy.C": "idt.c",
        "my_ioapic.c": "ioapic.c", "user.old1.asm": "user.asm", "wait(2).c.txt": "wait.c",
        "4_slow_ticks.c": "slowticks.c",
    }.items():
        open_files(page, tmp_path, {name: f"from {name}"})
        assert saved(page, f"labs/{path}") == bench.shown() == f"from {name}"
        assert page.find("#lab").get_property("value") == path.split(".")[0]
    assert PIT in open_files(page, tmp_path, {"pit.c": "theirs"}, answer=False)
    assert saved(page, PIT) == "mine"
    bench.choose_lab("threads")
    assert "labs/threads.asm" in open_files(page, tmp_path, {"x.asm": "nop"}, answer=False)
    bench.choose_lab("")
    assert "labs/tiny/pit.c" in open_files(page, tmp_path, {"pit.c": "tiny"}, answer=True)
    assert PIT in open_files(page, tmp_path, {"pit.c": "/* Lab pit */"}, answer=True)
    assert (saved(page, "labs/tiny/pit.c"), saved(page, PIT)) == ("tiny", "/* Lab pit */")

    # Nothing that was replaced is gone, even after a visit to another page.
    page.click("#reset")
    bench.load("?lab=pit")
    for index, text in [(1, "mine"), (0, "/* Lab pit */"), (0, "mine")]:
        page.click(f'#earlier [value="{index}"]')
        assert saved(page, PIT) == bench.shown() == text


def test_all_labs_go_out_and_come_in_as_one_zip(shared_page, tmp_path):
    page, bench = shared_page, Workbench(shared_page).load("?lab=idt")
    page.script("window.requests = 0; navigator.storage.persist = async () => ++requests")
    assert page.text("#not-downloaded") == ""
    bench.write("labs/idt.c", "/* é */")
    bench.choose_lab("pit")
    bench.write(PIT, "mine")
    assert page.script("return requests") == 1
    assert page.text("#not-downloaded").startswith("Not downloaded yet: idt.c, pit.c.")
    archive = download_all(page, tmp_path)
    answers = {"idt.c": "/* é */", "idt.asm": source(blank_of("labs/idt.asm")), "pit.c": "mine"}
    assert contents_of(archive) == answers
    assert page.text("#not-downloaded") == ""
    bench.type("more")
    assert page.text("#not-downloaded").startswith("Not downloaded yet: pit.c.")

    # The second archive is a folder as a Mac packs it, with the tiny kernel in it.
    for content in (archive.read_bytes(), zip_of(
            {"__MACOSX/my/._pit.c": b"\0", "my/tiny/pit.c": "other"}
            | {f"my/{name}": answers[name] for name in answers})):
        page.script("localStorage.clear()")
        bench.store({"labs/idt.asm": "begun here"})
        open_files(page, tmp_path, {"handin (1).zip": content})
        assert [saved(page, f"labs/{name}") for name in answers] == [
            "/* é */", "begun here", "mine"]


def test_the_zip_is_that_of_make_handin_and_can_be_marked(shared_page, tmp_path):
    page = shared_page
    Workbench(page).enter("pit")
    (tmp_path / "answers").mkdir()
    for name, text in {"idt.c": "/* é */\n", "idt.asm": source(blank_of("labs/idt.asm")),
                       "pit.c": "int x;\n", "pic.c": source(blank_of("labs/pic.c")) + " "}.items():
        (tmp_path / "answers" / name).write_text(text)
    make("handin", f"FILE={tmp_path / 'answers'}", f"BUILD={tmp_path / 'build'}")
    made = tmp_path / "build/handin.zip"
    open_files(page, tmp_path, {"made.zip": made.read_bytes()})
    downloaded = download_all(page, tmp_path)
    assert contents_of(downloaded) == contents_of(made)
    assert set(contents_of(made)) == {"idt.c", "idt.asm", "pit.c"}

    found = collect(in_zip(downloaded), COURSE, tmp_path / "marked").files
    assert {file.name: file.read_text() for files in found.values()
            for file in files} == contents_of(made)


def test_a_pass_is_remembered_and_an_edit_outdates_a_result(shared_page):
    page, bench = shared_page, Workbench(shared_page).enter("pic")

    def listed():
        return [re.sub(r":.*\(", " (", text) for text in page.texts("#lab option")
                if text[0] in "✓●"]

    bench.type("begun")
    bench.choose_lab("pit")
    bench.write(PIT, source("labs/tiny/pit.c"))
    # This edit comes at the moment when the check starts.
    page.script("""new MutationObserver((_, observer) => {
          if (headline.textContent !== "Checking…") return;
          observer.disconnect();
          document.execCommand("insertText", false, "x");
        }).observe(headline, {childList: true})""")
    assert bench.press("#check") == "Out of date: Lab pit is solved"
    assert listed() == ["● pic (begun)", "● pit (changed since it passed)"]
    bench.type(Keys.BACKSPACE)
    assert page.text("#headline") == "Lab pit is solved" and not page.find("#age").is_displayed()
    bench.type("y")
    assert page.text("#headline").startswith("Out of date") and page.find("#age").is_displayed()
    bench.type(Keys.BACKSPACE)
    bench.load()
    assert listed() == ["● pic (begun)", "✓ pit (passed)"]


def test_on_a_phone_it_fits_and_the_keyboard_can_leave_the_editor(page):
    bench = Workbench(page).load("?lab=pit&file=tiny.h", PHONE)
    assert not page.scrolls_sideways()
    bench.type("typed")
    assert "typed" not in bench.shown() and "only to read" in page.text("#saved")
    assert "tiny/pit.c" not in page.texts("#file option")  # the solution
    bench.choose_file(PIT)
    bench.type(Keys.CONTROL, "f")
    panel = page.box(".cm-search")
    assert panel["height"] < page.box("#editor")["height"] / 3
    assert page.script("const panel = document.querySelector('.cm-search');"
                       "return panel.scrollWidth <= panel.clientWidth")
    page.press(Keys.ESCAPE)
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
