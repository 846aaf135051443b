"""`make setup` on systems with no apt, which a PATH of a few chosen commands stands in for."""

import shutil
import subprocess

import pytest

from tests.boot.support import ROOT


def rows(name):
    lines = (ROOT / "tools/setup" / name).read_text().splitlines()
    return [line.split() for line in lines if not line.startswith("#")]


def packages(tmp_path, commands, *arguments):
    for name in "bash", "sh", "dirname", "awk":
        (tmp_path / name).symlink_to(shutil.which(name))
    for name in commands:
        (tmp_path / name).symlink_to(shutil.which("false"))
    return subprocess.run(["bash", ROOT / "tools/setup/packages.sh", *arguments],
                          env={"PATH": str(tmp_path)},
                          capture_output=True, text=True)


@pytest.mark.parametrize("manager, command", [
    ("dnf", "sudo dnf install gcc nasm python3 python3-pillow qemu-system-x86"),
    ("pacman", "sudo pacman -S --needed gcc nasm python python-pillow qemu-system-x86"),
    ("brew", "brew install i686-elf-gcc nasm python pillow qemu"),
])
def test_setup_prints_the_one_command(tmp_path, manager, command):
    result = packages(tmp_path, [manager], "install", "run")
    assert result.returncode != 0 and f"  {command}" in result.stderr.splitlines()


def test_with_no_known_manager_debians_names_are_listed(tmp_path):
    result = packages(tmp_path, [], "install", "all")
    assert result.returncode != 0 and "gcc-i686-linux-gnu nasm" in result.stderr


def test_grubs_tools_may_have_fedoras_names(tmp_path):
    result = packages(tmp_path, ["grub2-mkrescue", "xorriso", "mformat"], "check", "iso")
    assert result.returncode == 0, result.stderr


def test_the_lists_are_well_formed():
    debian = [row[0] for row in rows("packages.txt") if len(row) >= 3]
    assert len(set(debian)) == len(rows("packages.txt"))
    assert all(len(row) == 4 and row[0] in debian for row in rows("packages-elsewhere.txt"))
