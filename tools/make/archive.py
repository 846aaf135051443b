"""Writes a .tar.gz with no dates, owners or umask in it, so the same files give the same bytes.
GNU's and BSD's tar have no options in common for that."""

import argparse
import gzip
import io
import tarfile
import tempfile
from pathlib import Path

FIXED_DATE = 1_000_000_000


def plain(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.mtime = FIXED_DATE
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    entry.mode = 0o755 if entry.mode & 0o100 else 0o644
    return entry


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="NAME.tar.gz, which will unpack into NAME/")
    parser.add_argument("members", nargs="+", help="a file or folder, or NAME=FILE to rename it")
    arguments = parser.parse_args()
    top = arguments.archive.name.removesuffix(".tar.gz")
    tar = io.BytesIO()
    with tarfile.open(fileobj=tar, mode="w", dereference=True) as archive:
        for member in sorted(arguments.members):
            name, _, file = member.partition("=")
            archive.add(file or name, f"{top}/{name}", filter=plain)
    # The archive gets its name only when it is whole, so a full disk leaves no cut one.
    try:
        with tempfile.TemporaryDirectory(dir=arguments.archive.parent) as folder:
            whole = Path(folder, arguments.archive.name)
            whole.write_bytes(gzip.compress(tar.getvalue(), mtime=0))
            whole.replace(arguments.archive)
    except OSError as error:
        raise SystemExit(f"Cannot write {arguments.archive}: {error.strerror}")


if __name__ == "__main__":
    main()
