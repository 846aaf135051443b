"""How `make mark` finds students and their answers. Nothing is compiled here."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tools.lab.catalog import LABS
from tools.marking import __main__ as command
from tools.marking import answers, students
from tools.marking.files import Refused, in_folder
from tools.marking.gradebook import as_text, feedback_name
from tools.marking.marks import Mark


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def found(tmp_path, files, as_folder=False):
    """Each student's answer to `fps`, or else all that is said of why there is none."""
    source = tmp_path / "class.zip"
    source.write_bytes(zipped(files))
    if as_folder:
        zipfile.ZipFile(source).extractall(source := tmp_path / "class")
    result = {}
    for number, (name, own) in enumerate(students.students_in(source)[0].items()):
        got = answers.collect(own, [LABS["fps"]], tmp_path / str(number))
        result[name] = (got.files["fps"][0].read_text() if got.files
                        else "; ".join([got.problems["fps"], *got.refused, *got.ignored]))
    return result


@pytest.mark.parametrize("as_folder", [False, True])
@pytest.mark.parametrize("wrapper", ["", "week 3/"])
@pytest.mark.parametrize("form, student", [
    ("{}/fps.c", "{}"), ("{}/my work/labs/FPS (1).C", "{}"), ("{}.ZIP", "{}"),
    ("{}_2_fps - Copy.c", "{}_2"), ("{}-fps.c", "{}"),
    ("{} Li_31_assignsubmission_file/handin.zip", "{} Li (31)"),
    ("{} Li_31_assignsubmission_file_/fps.c", "{} Li (31)"),
    ("{} Li_31_assignsubmission_file_fps.c", "{} Li (31)"),
    ("{}_31_9000_fps-1.c", "{} (31)"), ("{}_LATE_31_9000_handin-2.zip", "{} (31)"),
    ("{}_31_9000_fps-3f2b8c1e-9d4a-4e6b-8a1c-5d7e9f0a2b3c.c", "{} (31)"),
    ("शर्मा{}_31_9000_fps+(1).c", "शर्मा{} (31)"), ("{}/fps.c.txt", "{}"),
    ("LATE_anon_{}_9000_fps.c", "anon ({})")])
def test_every_form_of_a_class(tmp_path, form, student, wrapper, as_folder):
    names = ["ada", "Bob", "Zoë"]
    files = {wrapper + form.format(name): zipped({"fps.c": name, "__MACOSX/fps.c": "?"})
             if form.lower().endswith(".zip") else name for name in reversed(names)}
    files |= {"__MACOSX/ada/._fps.c": "?", wrapper + "index.html": "?"}
    assert list(found(tmp_path, files, as_folder).items()) == [
        (student.format(name), name) for name in names]


@pytest.mark.parametrize("files", [
    {"fps.c": "mine"}, {"src/fps.c": "mine"}, {"fps/fps.c": "mine", "pit/pit.c": ""},
    {"fps.c": "mine", "old/fps (1).c": "mine", "fps.old1.c": "?"},
    {"labs/fps.c": "mine", "labs/blank/fps.c": "?", "labs/tiny/tiny.h": "", "mk/lab.mk": "",
     "tests/fps.c": "?"},
    {"a.zip": zipped({"../../../fps.c": "mine"})}, {"a.zip": zipped({"labs\\fps.c": "mine"})}])
def test_a_class_of_one(tmp_path, files):
    assert found(tmp_path, {f"ada/{name}": text for name, text in files.items()}) == {"ada": "mine"}


@pytest.mark.parametrize("files, words", [
    ({"ada/": ""}, "fps.c is missing"), ({"ada.tar.gz": ""}, "ada.tar.gz: no lab has"),
    ({"ada/fps.c": "1", "ada/fps-1.c": "2"}, "none is marked: fps-1.c, fps.c"),
    ({"ada/3_fps.c": ""}, "3_fps.c has an old name"), ({"ada/pit.c": ""}, "its lab was not set"),
    ({"ada/fps.c": bytes(answers.MAX_ANSWER + 1)}, "larger than 1 MB"),
    ({"ada.zip": zipped({"fps.c": "1"}, zipfile.ZIP_BZIP2)}, "another method"),
    ({"ada.zip": zipped({"fps.c": "sound"}, zipfile.ZIP_STORED).replace(b"sound", b"wrong")},
     "cannot be read"),
    ({"ada.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": ""})})})}, "inside 3 other")],
    ids=lambda value: value if isinstance(value, str) else "")
def test_an_answer_that_is_not_marked_has_its_reason(tmp_path, files, words):
    assert words in found(tmp_path, files)["ada"]


@pytest.mark.parametrize("form, header", [
    ("{}/src/", "regs.h"), ("{}_", "regs.h"), ("{}_31_9000_", "regs.h"),
    ("{}_31_9000_", "regs-3f2b8c1e-9d4a-4e6b-8a1c-5d7e9f0a2b3c.h"),
    ("{}_31_9000_", "regs-1.h"), ("{}_31_assignsubmission_file_", "regs.h")])
def test_each_student_gets_only_their_own_headers(tmp_path, form, header):
    names = ["ada", "ada_li", "bob"]
    files = {form.format(name) + "fps.c": name for name in names}
    found(tmp_path, files | {form.format(name) + header: name for name in names[:2]})
    assert [{file.name: file.read_text() for file in (tmp_path / number).iterdir()}
            for number in "012"] == [
        *(dict.fromkeys(["fps.c", "regs.h", header], name) for name in names[:2]), {"fps.c": "bob"}]


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_zip_need_not_say_how_its_names_are_encoded(tmp_path, encoding):
    name = "Zoë".encode(encoding)
    blank = "#" * len(name)
    (tmp_path / "class.zip").write_bytes(
        zipped({f"{blank}/fps.c": ""}).replace(blank.encode() + b"/", name + b"/"))
    assert list(students.students_in(tmp_path / "class.zip")[0]) == ["Zoë"]


def test_a_copy_that_windows_saved_is_the_same_answer(tmp_path):
    assert found(tmp_path, {"ada/fps.c": "é\n", "ada/fps-1.c": "\ufeffé\r\n",
                            "ada/fps-2.c": "é\r\n".encode("utf-16")}) == {"ada": "é\n"}


def test_between_two_headers_there_is_no_guessing(tmp_path):
    (tmp_path / "ada.zip").write_bytes(zipped({
        "fps.c": "", "x.h": "1", "x-1.h": "2", "y-1.h": "1", "y-2.h": "2", "old/w.h": "",
        "z.h": "1", "copy/z.h": "2", "copy/fps.c": ""}))
    got = answers.collect(list(in_folder(tmp_path)), [LABS["fps"]], tmp_path / "copies")
    assert {file.name: file.read_text() for file in (tmp_path / "copies").iterdir()} == {
        "fps.c": "", "x.h": "1", "x-1.h": "2", "y-1.h": "1", "y-2.h": "2"}
    assert "could be z.h" in got.refused[0] and "w.h: no answer lies beside" in got.ignored[0]


def test_a_failure_of_the_checker_gives_a_row_with_a_note(monkeypatch):
    def collect(files, labs, folder):
        if files == "ada's":
            raise OSError("no space")
        return answers.Answers(ignored=[files] * (files == "bob's"))

    def mark_lab(name, got, confine):
        if got.ignored:
            raise RuntimeError("QEMU ended")
        return Mark(name, 4, 4, "")

    monkeypatch.setattr(command, "collect", collect)
    monkeypatch.setattr(command, "mark_lab", mark_lab)
    monkeypatch.setattr(command, "ProcessPoolExecutor", ThreadPoolExecutor)
    ada, bob, zoe = command.mark_class({name: f"{name}'s" for name in ("ada", "bob", "zoe")},
                                       [LABS["fps"]])
    assert ada.note.startswith("fps is NOT MARKED") and "no space" in ada.note
    assert bob.note.startswith("fps is NOT MARKED") and "QEMU ended" in bob.note
    assert zoe.marks[0].passed == 4 and not zoe.note


def test_a_large_archive_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(answers, "MAX_UNPACKED", 1000)
    monkeypatch.setattr(students, "MAX_CLASS_ZIP", 1000)
    assert "too large" in found(tmp_path, {"ada.zip": zipped({"fps.c": bytes(1001)})})["ada"]
    with pytest.raises(Refused, match="unpacks to more"):
        found(tmp_path, {"ada/fps.c": bytes(1001)})


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "fps.c").symlink_to(__file__)
    got = answers.collect(list(in_folder(tmp_path)), [LABS["fps"]], tmp_path / "copies")
    assert not got.files and "is a link" in got.problems["fps"]


def test_a_name_stays_text_and_gets_a_file_of_its_own():
    names = ["Ada", "ada", "=1", "+1", "@x", "007", "\t=1", "../x"]
    assert [as_text(name) for name in names] == [
        "Ada", "ada", "'=1", "'+1", "'@x", "'007", "'?=1", "'../x"]
    taken = set()
    assert [feedback_name(name, taken) for name in names] == [
        "Ada.txt", "ada-2.txt", "_1.txt", "_1-2.txt", "_x.txt", "007.txt", "__1.txt", "___x.txt"]
    assert feedback_name("शर्मा", taken) == "शर्मा.txt"
