"""Writes the static site: the page that boots the kernel in v86, the manual and the lessons."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from html import escape
from pathlib import Path
from string import Template

from tools.web import licences, search, workbench
from tools.web.bundle import CHECKOUT, PURPOSES, bundle_machine, copy_downloads, downloads_html
from tools.web.pages import FRONT_PAGE, WORKBENCH, Pages

WEB = CHECKOUT / "web"
# Every site has this, so a folder without it is somebody else's and is never emptied.
MARK = ".timer18-site"


def empty_folder(out: Path) -> None:
    if out.exists() and any(out.iterdir()):
        if not (out / MARK).exists():
            raise FileExistsError(f"{out} holds files that make web did not write")
        shutil.rmtree(out)
    out.mkdir(parents=True, exist_ok=True)
    (out / MARK).touch()


def option_defaults() -> str:
    """Each boot option with its default, as in "screen=demo seconds=0", from the manual's table."""
    manual = (CHECKOUT / "docs/reference.md").read_text(encoding="utf-8")
    table = manual.split("| option | default |")[1].split("\n\n")[0]
    rows = re.findall(r"^\| `(\w+)` \| (?:`([^`]*)`)?", table, re.M)
    return " ".join(f"{option}={default}" for option, default in rows)


def write_pages(staged: Path, programs: list[str], downloads: list[Path]) -> Pages:
    pages = Pages(CHECKOUT, staged, programs)
    purposes = dict(zip(downloads, PURPOSES))
    _, floppy, sdk, _ = downloads
    for name, files in {"real-pc": downloads, "floppy": [floppy], "sdk": [sdk]}.items():
        pages.inserts[Path(f"docs/{name}.md")] = downloads_html(
            {file: purposes[file] for file in files}, root="../")
    pages.write_all()
    emulator = Template((WEB / "index.html").read_text(encoding="utf-8")).substitute(
        programs="".join(f"<option>{escape(name)}</option>" for name in programs),
        defaults=escape(option_defaults()), downloads=downloads_html(purposes, root=""))
    pages.write_page(FRONT_PAGE, "# How a PC keeps time", html=emulator, hide=["navigation", "toc"],
                     styles=["machine/uplot.css", "css/machine.css"])
    pages.write_page(WORKBENCH, "# Workbench", html=workbench.page_html(),
                     hide=["navigation", "toc"], styles=["css/machine.css", "css/workbench.css"])
    pages.write_page(Path("licences.md"), licences.page_markdown())
    shutil.copy(WEB / "icon.svg", staged)
    for folder in ("css", "js"):
        shutil.copytree(WEB / folder, staged / folder)
    return pages


def run_mkdocs(pages: Pages, out: Path) -> None:
    """Adds to web/mkdocs.yml what depends on this build. JSON is a kind of YAML."""
    config = pages.staged.parent / "mkdocs.yml"
    config.write_text(json.dumps({
        "INHERIT": str(WEB / "mkdocs.yml"), "docs_dir": str(pages.staged), "nav": pages.menu(),
        "theme": {"custom_dir": str(WEB / "theme")},
        "hooks": [str(CHECKOUT / "tools/web/hooks.py")],
    }, ensure_ascii=False), encoding="utf-8")
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "--quiet", "--config-file", config,
                    "--site-dir", out.resolve()], check=True)


def build(arguments: argparse.Namespace) -> None:
    empty_folder(arguments.out)
    programs = [program.stem for program in arguments.programs]
    with tempfile.TemporaryDirectory() as scratch:
        pages = write_pages(Path(scratch, "pages"), programs, arguments.downloads)
        run_mkdocs(pages, arguments.out)
    search.separate_source(pages, arguments.out)
    with tempfile.TemporaryDirectory() as scratch:
        parts = workbench.machine_parts(arguments.build, arguments.packages, Path(scratch))
        bundle_machine(arguments.out, arguments.packages,
                       [*arguments.programs, arguments.bmp_reader, *parts])
    workbench.bundle_scripts(arguments.out, arguments.packages)
    licences.copy_licences(arguments.out, arguments.build, arguments.packages)
    copy_downloads(arguments.out, arguments.downloads)
    for problem in pages.problems:
        print(f"warning: {problem}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m tools.web", description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--build", type=Path, required=True, help="make's build folder")
    parser.add_argument("--packages", type=Path, required=True, help="npm's node_modules")
    parser.add_argument("--programs", type=Path, nargs="+", required=True,
                        help="the ELF files that the page can boot")
    parser.add_argument("--bmp-reader", type=Path, required=True,
                        help="the kernel's BMP decoder, as WebAssembly")
    parser.add_argument("--downloads", type=Path, nargs=4, required=True,
                        metavar=("IMAGE", "FLOPPY", "SDK", "SOURCE"))
    arguments = parser.parse_args()
    try:
        build(arguments)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"make web: {error}")
    print(f"wrote {arguments.out}; make serve shows it")


if __name__ == "__main__":
    main()
