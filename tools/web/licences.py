"""The site's licence page, and the texts that it links to."""

import json
import subprocess
import tarfile
from pathlib import Path
from string import Template

from tools.web.bundle import CHECKOUT, copy_into
from tools.web.workbench import RECIPE

DOCUMENTS = Path("/usr/share/doc")
COMMON = Path("/usr/share/common-licenses")
COMMON_NAMES = ("Apache-2.0", "BSD", "GPL-2", "GPL-3", "LGPL-2.1", "LGPL-3", "MPL-1.1", "MPL-2.0")
# For each part, the system's package that has its notices. v86 and Pyodide come without those of
# the libraries inside them, but apt and Python need the same libraries.
SYSTEM_PACKAGES = {
    "seabios": "seabios", "grub": "grub-common", "mkdocs-material": "mkdocs-material",
    "wasi-libc": "wasi-libc", "gcc": "libgcc-s1", "python": "python3", "zlib": "zlib1g",
    "bzip2": "libbz2-1.0", "xz": "liblzma5", "zstd": "libzstd1", "expat": "libexpat1",
    "libffi": "libffi8",
}
EDITOR_PACKAGES = ("codemirror", "@codemirror/*", "@lezer/*", "@marijn/*", "crelt", "style-mod",
                   "w3c-keyname")


def installed_version(package: str) -> str:
    return subprocess.check_output(["dpkg-query", "--show", "--showformat=${source:Version}",
                                    package], text=True)


def page_markdown() -> str:
    from_npm = json.loads((CHECKOUT / "web/package.json").read_bytes())["dependencies"]
    return Template((CHECKOUT / "web/licences.md").read_text(encoding="utf-8")).substitute(
        from_npm, seabios=installed_version("seabios"), grub=installed_version("grub-pc-bin"))


def copy_licences(out: Path, build: Path, packages: Path) -> None:
    """`build` is make's $(BUILD), and `packages` is npm's node_modules."""
    compilers = build / "compilers"
    copy_into(out / "licences", {
        "timer18.txt": CHECKOUT / "LICENSE",
        "v86.txt": packages / "v86/LICENSE",
        "uplot.txt": packages / "uplot/LICENSE",
        "fflate.txt": packages / "fflate/LICENSE",
        "wasi-shim.txt": packages / "@bjorn3/browser_wasi_shim/LICENSE-MIT",
        "tcc.txt": compilers / "tcc.txt",
        "nasm.txt": compilers / "nasm.txt",
        **{f"{name}.txt": COMMON / name for name in COMMON_NAMES},
        **{f"{name}.txt": DOCUMENTS / package / "copyright"
           for name, package in SYSTEM_PACKAGES.items()},
    })
    (out / "licences/codemirror.txt").write_bytes(b"".join(
        f"==== {file.parent.relative_to(packages)}\n\n".encode() + file.read_bytes()
        for name in EDITOR_PACKAGES for file in sorted(packages.glob(f"{name}/LICENSE"))))
    # The LGPL asks for TCC's source, with the scripts that build it.
    with tarfile.open(out / "licences/tcc-source.tar", "w") as archive:
        for file in [*sorted(compilers.glob("sources/tcc_*")), *sorted(RECIPE.iterdir())]:
            archive.add(file, f"tcc-source/{file.name}")
