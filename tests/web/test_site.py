"""The generator, the downloads and the server, with no browser."""

import hashlib
import re
import socket
import subprocess
import sys
import tarfile
from functools import cache
from html import unescape
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from tests.web.browser import CHECKOUT, SITE
from tools.web.__main__ import empty_folder
from tools.web.listing import Lines, find_quotation
from tools.web.pages import Pages

LINK = re.compile(r'<(\w+) [^>]*?\b(?:href|src)="([^"]*)"')


@cache
def anchors(page):
    return set(re.findall(r'\bid="([^"]*)"', page.read_text(encoding="utf-8")))


@cache
def leads_somewhere(folder, link):
    url = urlsplit(link)
    target = (folder / unquote(url.path)).resolve()
    if not (target.is_relative_to(SITE.resolve()) and target.is_file()):
        return False
    if place := dict(parse_qsl(url.fragment)):  # an experiment's link names the way back
        back = f"{place['lesson']}.html#experiment-{place['experiment']}"
        return leads_somewhere(SITE / "docs/lessons", back)
    return not url.fragment or unquote(url.fragment) in anchors(target)


def broken_links():
    for page in SITE.rglob("*.html"):
        for tag, link in LINK.findall(page.read_text(encoding="utf-8")):
            if re.match(r"\w+:|//", link):
                works = tag == "a"  # a reader may follow it, but the page loads nothing from it
            else:
                own_name = page.name if link.startswith("#") else ""
                works = leads_somewhere(page.parent, own_name + unescape(link))
            if not works:
                yield f"{page.relative_to(SITE)}: {link}"


def test_every_document_is_in_the_menu_and_every_link_resolves():
    menu = (SITE / "index.html").read_text()
    for document in [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md")]:
        assert f'href="{document.relative_to(CHECKOUT).with_suffix(".html")}"' in menu
    assert list(broken_links()) == []


def test_the_licence_page_names_the_files_and_versions_that_the_site_has():
    page = (SITE / "licences.html").read_text()
    named = re.findall(r"<code>([^<]*)</code>", page)
    parts = [*SITE.glob("machine/*"), *SITE.glob("timer18.i*")]
    assert [part.name for part in parts if not any(map(part.match, named))] == []
    assert [text.name for text in SITE.glob("licences/*") if f'/{text.name}"' not in page] == []
    for file, pattern in (("timer18.img", rb"is GNU GRUB (\S+),"),
                          ("timer18.iso", rb"is GNU GRUB (\S+),"),
                          ("machine/bios.bin", rb"-debian-([!-~]+)")):
        assert re.search(pattern, (SITE / file).read_bytes())[1].decode() in page


@pytest.mark.parametrize("folder", ["examples", "include"])
def test_the_examples_and_public_headers_can_be_read(folder):
    files = [file.relative_to(CHECKOUT) for file in (CHECKOUT / folder).rglob("*.[ch]")]
    assert files
    for file in files:
        assert f'href="{file}.html"' in (SITE / "files.html").read_text()
        assert "L1" in anchors(SITE / f"{file}.html")


@pytest.mark.parametrize("page", ["index.html", "docs/real-pc.html"])
def test_the_downloads_are_offered_with_their_checksums(page):
    html = (SITE / page).read_text()
    sums = [line.split() for line in (SITE / "SHA256SUMS").read_text().splitlines()]
    assert [re.sub(r"[\d.]+\.tar", "N.tar", name) for _, name in sums] == [
        "timer18.iso", "timer18.img", "timer18-sdk-N.tar.gz", "timer18-source-N.tar.gz"]
    for digest, name in sums:
        assert hashlib.sha256((SITE / name).read_bytes()).hexdigest() == digest
        assert f'{name}" download' in html and digest in html
    assert "certutil -hashfile timer18.iso SHA256" in html


@pytest.mark.parametrize("page", ["docs/real-pc.html", "docs/floppy.html"])
def test_the_commands_for_a_downloaded_image_name_no_build_folder(page):
    text = re.sub(r"<[^>]*>", "", (SITE / page).read_text())
    assert "dd if=timer18." in text
    assert re.findall(r"(?<!# )build/timer18\.i\w+", text) == []


@pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="only git knows the project's files")
def test_the_source_archive_lacks_no_file():
    """A new file or folder at the top must be added to mk/source.mk."""
    tracked = subprocess.run(["git", "ls-files", "-z"], cwd=CHECKOUT, capture_output=True,
                             text=True, check=True).stdout.split("\0")
    with tarfile.open(next(SITE.glob("timer18-source-*.tar.gz"))) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    assert [name for name in tracked if (CHECKOUT / name).is_file() and name not in packed] == []


def test_a_quotation_is_found_in_its_fewest_lines():
    source = "a = 1;\nb = 2;\n\na = 1;\nf(x,\n  y);\nc = 3;\n"
    assert find_quotation("a=1;\n  ...\nc = 3;\n", source) == Lines(4, 7)
    assert find_quotation("f(x, y);\n...\n", source) == Lines(5, 6)
    assert find_quotation("c = 3;\n...\na = 1;", source) is None


def test_links_bring_their_targets_and_bad_ones_are_named(tmp_path):
    for name, text in {
        "checkout/README.md": "# Top\n",
        "checkout/src/my pit.c": "\nif (a <b> c) {\n    go();\n}\n",
        "checkout/docs/lessons/README.md":
            "[a](../../src/) `[b](code.md)` [c](gone.md) [d](../../../private.txt)\n"
            "[`e`](../../src/my%20pit.c):\n\n```c\ngo();\n}\n```\n\n```c\nstop();\n```\n",
        "private.txt": "outside the checkout",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    pages = Pages(tmp_path / "checkout", tmp_path / "staged", [])
    pages.publish(Path("docs/lessons"))
    pages.write_all()

    lesson = (tmp_path / "staged/docs/lessons/README.md").read_text()
    assert "[a](../../src/files.md) `[b](code.md)`" in lesson
    assert "[`e`](../../src/my%20pit.c.md#L3-L4)" in lesson and "lines 3–4]" in lesson
    listing = (tmp_path / "staged/src/my pit.c.md").read_text()
    assert "L3-L4" in listing and "<b>" not in listing
    assert [problem.split(" ", 1)[1] for problem in pages.problems] == [
        "quotes lines that src/my pit.c lacks", "links to gone.md, which is missing",
        "links to ../../../private.txt, which is missing"]


def test_a_folder_of_other_files_is_not_emptied(tmp_path):
    (tmp_path / "mine.txt").touch()
    with pytest.raises(FileExistsError):
        empty_folder(tmp_path)
    assert (tmp_path / "mine.txt").exists()


def test_a_bad_or_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        for port in ("eighty", "65536", busy.getsockname()[1]):
            result = subprocess.run(
                [sys.executable, "-m", "tools.web.serve", f"--port={port}", tmp_path],
                cwd=CHECKOUT, capture_output=True, text=True, timeout=60)
            assert result.returncode == 1
            assert result.stderr.startswith(f"PORT={port}: ")
