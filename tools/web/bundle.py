"""The site's files that are not pages: the emulated PC, the downloads, and their licences."""

import hashlib
import json
import shutil
from html import escape
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
SEABIOS = Path("/usr/share/seabios")
CHECKSUMS = "SHA256SUMS"
PURPOSES = ("The image, for a USB stick or a CD", "The floppy, for a 486 or DOSBox",
            "The SDK, for programs of your own", "The source, with the lessons and labs")


def copy_into(folder: Path, files: dict[str, Path]) -> None:
    folder.mkdir(exist_ok=True)
    for name, source in files.items():
        shutil.copyfile(source, folder / name)


def bundle_machine(out: Path, packages: Path, built: list[Path]) -> None:
    parts = {file.name: file for file in built} | {
        "v86.wasm": packages / "v86/build/v86.wasm",
        "bios.bin": SEABIOS / "bios.bin",
        "vgabios.bin": SEABIOS / "vgabios-stdvga.bin",
    }
    copy_into(out / "machine", parts | {
        # Named .js, because not every server knows that .mjs is JavaScript.
        "libv86.js": packages / "v86/build/libv86.mjs",
        "uplot.js": packages / "uplot/dist/uPlot.esm.js",
        "uplot.css": packages / "uplot/dist/uPlot.min.css",
    })
    sizes = {name: source.stat().st_size for name, source in parts.items()}
    (out / "machine/sizes.json").write_text(json.dumps(sizes))


def checksum(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def copy_downloads(out: Path, files: list[Path]) -> None:
    copy_into(out, {file.name: file for file in files})
    (out / CHECKSUMS).write_text("".join(f"{checksum(file)}  {file.name}\n" for file in files))


def downloads_html(files: dict[Path, str], root: str) -> str:
    """`files` has each one's purpose. `root` leads from the page to the top of the site."""
    items = "".join(
        f'<li><a href="{root}{escape(file.name)}" download>{escape(file.name)}</a>'
        f"<span>{purpose}; {file.stat().st_size / 1e6:.1f} MB</span>"
        f"<small>SHA-256 {checksum(file)}</small></li>" for file, purpose in files.items())
    image = escape(next(iter(files)).name)
    return (f'<div class="downloads"><ul>{items}</ul><p>To check a download on Linux, save '
            f'<a href="{root}{CHECKSUMS}" download>{CHECKSUMS}</a> beside it and run '
            f"<code>sha256sum -c --ignore-missing {CHECKSUMS}</code>. On Windows, run "
            f"<code>certutil -hashfile {image} SHA256</code>, and on macOS "
            f"<code>shasum -a 256 {image}</code>. Then compare the answer with the SHA-256 above."
            "</p></div>")
