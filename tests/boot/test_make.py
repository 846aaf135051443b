"""The make targets' own promises: users' files are safe, and the exit status tells the truth."""

import os
import random
import shutil
import signal
import subprocess

import pytest
from PIL import Image

from tests.boot.apps import make_app
from tests.boot.support import ROOT, make, precompiled, users_environment
from tools.emulators.headless import seconds_asked_for
from tools.records import Report


@pytest.fixture
def build(tmp_path):
    return precompiled(tmp_path / "out")


def write_files(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("the user's")


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in folder.rglob("*") if path.is_file()}


def test_clean_removes_only_what_was_built(tmp_path, build):
    folder = tmp_path / "out"
    mine = ["game.c", "notes.txt", "lib/mine.c", "web/index.html", "sprite.bmp", "app/main.c"]
    later = ["labs/pit.c", "lib/mine.o", "app/mine.o", "report.txt", "dist/timer18.iso",
             "screenshot.png"]
    write_files(folder, *mine)
    make("run", "sdk", "handout", build, "APP=sdk/game.c", "EXACT=7", "OPTIONS=seconds=0.1")
    (folder / "labs").mkdir()
    write_files(folder, *later)
    make("clean", build)
    assert files_in(folder) == dict.fromkeys(mine + later, b"the user's")


def test_clean_removes_a_folder_that_holds_nothing_else(tmp_path, build):
    make(build)
    make("clean", build)
    assert not (tmp_path / "out").exists()


def test_clean_leaves_a_folder_that_was_never_built_in(tmp_path):
    write_files(tmp_path, "stamps/penny-black.png", "timer18.elf")
    make("clean", f"BUILD={tmp_path}")
    assert len(files_in(tmp_path)) == 2


def test_a_folder_that_another_version_left_is_refused_whole(tmp_path):
    write_files(tmp_path, "stamps/compiler", "obj/kernel/main.o", "timer18.elf", "labs/pit.c")
    (tmp_path / "stamps/claims").write_text("stamps/*\nobj/*.o\ntimer18.elf\nlabs/*\n")
    before = files_in(tmp_path)
    result = make(f"BUILD={tmp_path}", check=False)
    assert result.returncode != 0 and "another version of timer18" in result.stdout
    assert "Kept" in make("clean", f"BUILD={tmp_path}").stdout
    assert files_in(tmp_path) == before


def build_folder(folder, *arguments):
    return subprocess.Popen([ROOT / "tools/make/build-folder.sh", *arguments], cwd=folder,
                            env=users_environment(BUILD="build"))


@pytest.mark.parametrize("seed", range(3))
def test_no_order_of_events_loses_a_users_file(tmp_path, seed):
    """make and the user take turns at the same names. Some of make's commands write nothing."""
    choose, build, mine = random.Random(seed).choice, tmp_path / "build", set()
    for _ in range(30):
        name, folder = choose(["a.png", "dist/b.iso"]), choose(["labs", "web"])
        event = choose(["write", "write", "skip", "folder", "clean", "save", "own", "delete"])
        if event in ("write", "skip"):
            command = f"mkdir -p build/dist; echo made >build/{name}" if event == "write" else ":"
            status = build_folder(tmp_path, "write", name, "sh", "-c", command).wait()
            assert (status != 0) == (name in mine)
        elif event == "folder":
            status = build_folder(tmp_path, "write", f"{folder}/", "mkdir", build / folder).wait()
            assert (status != 0) == (f"{folder}/pit.c" in mine)
        elif event == "clean":
            assert build_folder(tmp_path, "clean").wait() == 0
            assert set(files_in(build)) == mine
        elif event == "delete":
            (build / name).unlink(missing_ok=True)
            mine.discard(name)
        else:
            if event == "own":
                shutil.rmtree(build / folder, ignore_errors=True)
                name = f"{folder}/pit.c"
            write_files(build, name)
            mine.add(name)
        assert all((build / name).read_text() == "the user's" for name in mine)


def test_recipes_may_claim_a_folder_at_once_and_a_copy_is_the_users(tmp_path):
    recipes = [build_folder(tmp_path, "claim", "web/") for _ in range(8)]
    assert [recipe.wait() for recipe in recipes] == [0] * 8
    shutil.copytree(tmp_path / "build/web", tmp_path / "build/my-site")
    build_folder(tmp_path, "clean").wait()
    assert os.listdir(tmp_path / "build") == ["my-site"]


def test_an_archive_that_does_not_fit_leaves_the_last_whole_one(tmp_path):
    command = ["tools/make/python.sh", "-m", "tools.make.archive", tmp_path / "a.tar.gz", "mk"]
    subprocess.run(command, cwd=ROOT, check=True)
    before = files_in(tmp_path)
    result = subprocess.run(["sh", "-c", 'ulimit -f 1; exec "$@"', "sh", *command], cwd=ROOT,
                            capture_output=True, text=True)
    assert result.returncode != 0 and "Cannot write" in result.stderr
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("name, goals", [
    ("timer18.elf", []), ("obj/mine.o", []), ("stamps/compiler.txt", []),
    ("screenshot.png", ["run", "APP=sdk/game.c"]), ("report.txt", ["debug", "APP=sdk/game.c"]),
    ("sprite.bmp", ["run", "SPRITE=demo/art/sprite.bmp", "APP=sdk/game.c"]),
    ("timer18.iso", ["iso"]), ("obj/app/app.o", ["APP=sdk/game.c"]),
])
def test_a_users_file_is_never_overwritten(tmp_path, name, goals):
    if name == "timer18.elf":
        precompiled(tmp_path)
    write_files(tmp_path, name)
    if "APP=sdk/game.c" in goals:
        result = make_app("sdk/game.c", tmp_path, *goals, check=False)
    else:
        result = make(*goals, f"BUILD={tmp_path}", check=False)
    assert result.returncode != 0 and f"{name.split('/')[0]} is in the way" in result.stdout
    make("clean", f"BUILD={tmp_path}")
    assert files_in(tmp_path) == {name: b"the user's"}


@pytest.mark.parametrize("source, text", [
    ("new.c", "static int unused;\n"), ("new.asm", "db 256\n")])
def test_a_warning_stops_only_a_strict_build(tmp_path, source, text):
    for part in "Makefile", "mk", "tools":
        (tmp_path / part).symlink_to(ROOT / part)
    (tmp_path / source).write_text(text)
    goal = "build/obj/new.o"
    assert "warning" in make(goal, cwd=tmp_path).stdout
    assert make(goal, "WERROR=1", cwd=tmp_path, check=False).returncode != 0
    plan = make("-n", "-k", goal, "test", cwd=tmp_path, check=False).stdout
    assert any("-Werror" in line and source in line for line in plan.splitlines()), plan


def test_a_bad_option_fails_the_run_and_stays_text(tmp_path, build):
    marker = tmp_path / "ran"
    options = f"seconds=0.2 $(shell touch {marker}) `touch {marker}`"
    result = make("run", build, f"OPTIONS={options}", "EXACT=7", check=False)
    assert result.returncode != 0
    assert "done status=error" in result.stdout and "$(shell" in result.stdout
    assert not marker.exists()
    assert Image.open(tmp_path / "out/screenshot.png").width >= 640


def test_a_run_with_no_report_fails(build):
    result = make("run", build, "EXACT=8", "HARDWARE=-serial none", check=False)
    assert result.returncode != 0 and "gave no report" in result.stdout


def test_a_reset_fails_the_run(tmp_path):
    source = tmp_path / "reset.c"
    source.write_text("#include <timer18/clock.h>\n#include <timer18/irq.h>\nint app_main(void) {"
                      "clock_sleep(NS_PER_SECOND); for (;;) port_write(0xCF9, 6); }\n")
    result = make_app(source, tmp_path / "build", "run", "EXACT=7", check=False)
    assert result.returncode != 0 and "was reset" in result.stdout, result.stdout


@pytest.mark.parametrize("hardware", ["", "-machine microvm,rtc=off"])
def test_a_run_lasts_as_long_as_it_was_asked_to(build, hardware):
    output = make("run", build, "EXACT=7", "OPTIONS=seconds=25 hz=100 pacing=fixed fps=5",
                  f"HARDWARE={hardware}").stdout
    assert Report(output).last("summary")["frames"] == pytest.approx(25 * 5, abs=2)


def test_the_report_is_printed_as_it_comes(build):
    """The host chooses when the test looks. The run would last for years, so any moment will do."""
    command = ["make", "run", build, "EXACT=7", "OPTIONS=seconds=100000000"]
    with subprocess.Popen(command, cwd=ROOT, env=users_environment(), text=True,
                          stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            assert any(line.startswith("second ") for line in process.stdout)
            assert process.poll() is None
        finally:
            os.killpg(process.pid, signal.SIGINT)


@pytest.mark.parametrize("options, seconds", [
    ("", 0), ("seconds=600", 600), ('SECONDS = "1,5", hz=100', 1.5), ("«seconds=20»;", 20),
    ("seconds=9 seconds=30", 30), ("seconds=30 seconds=1e9 seconds=999999999", 30),
    ("milliseconds=50", 0), ("screen=selftest soak=60", 60), ("soak=5M;seconds=5m", 300),
])
def test_the_length_is_read_as_the_kernel_reads_it(options, seconds):
    assert seconds_asked_for(options) == seconds


def test_a_tilde_is_the_home_folder(tmp_path):
    home = tmp_path / "my  home"
    home.mkdir()
    shutil.copy(ROOT / "examples/demo2002.c", home / "game.c")
    Image.new("RGB", (9, 4), "red").save(home / "cat.png")
    output = make_app("~/game.c", tmp_path / "build", "run", "SPRITE=~/cat.png", "EXACT=7",
                      "OPTIONS=seconds=0.1", env={"HOME": home}).stdout
    assert Report(output).last("sprite") == {"width": 9, "height": 4}


def test_a_long_tmpdir_does_for_run_and_debug(tmp_path, build):
    long = tmp_path / ("t" * 100)
    long.mkdir()
    make("run", build, "EXACT=7", "OPTIONS=seconds=0.1", env={"TMPDIR": long})
    assert "_start" in make("debug", build, input="kill\nquit\n", env={"TMPDIR": long}).stdout


def test_a_missing_tool_is_named(tmp_path):
    result = make(f"BUILD={tmp_path}", "CROSS_COMPILE=no-such-", check=False)
    assert result.returncode != 0 and "no compiler no-such-gcc" in result.stdout


def test_help_lists_the_targets():
    listed = make("help").stdout
    for target in "setup run iso test lint debug toolchain bench fuzz dist web lab".split():
        assert f"make {target} " in listed
