"""Lists the files of a folder or a ZIP in one form.

No archive is unpacked. A file is read into memory when it is wanted, so a name such as ../x in an
archive never becomes a path on this computer.
"""

import io
import os
import stat
import zipfile
import zlib
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Callable, Iterator, NamedTuple

MB = 1_000_000
# What operating systems add by themselves. A name that starts with ._ is macOS's too.
LITTER = ("__macosx", ".ds_store", "thumbs.db", "desktop.ini")
# All that Python's zipfile raises for a damaged or an encrypted archive.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
# Bits of a ZIP entry's flags.
HAS_PASSWORD, NAME_IS_UTF8 = 1 << 0, 1 << 11


class Refused(Exception):
    """Says why a file is not read, in words that can follow the file's name."""


class File(NamedTuple):
    path: tuple[str, ...]  # the folders, and then the name. A folder itself has the name "".
    size: int  # bytes
    open: Callable[[], IO[bytes]]

    @property
    def shown(self) -> str:
        return printable("/".join(self.path))

    def read(self, limit: int) -> bytes:
        if self.size > limit:
            raise Refused(f"is larger than {limit // MB} MB")
        try:
            with self.open() as stream:
                return stream.read(self.size)
        except ZIP_ERRORS as error:
            raise Refused(f"cannot be read ({type(error).__name__})") from error


def printable(name: str) -> str:
    """A name may hold a line break, a terminal's escape code, or bytes that are not text."""
    return "".join(letter if letter.isprintable() else "?" for letter in name)


def refuse(reason: str) -> IO[bytes]:
    raise Refused(reason)


def is_litter(file: File) -> bool:
    return any(name.lower() in LITTER or name.startswith("._") for name in file.path)


def in_folder(top: Path) -> Iterator[File]:
    """A link is never followed, because it could lead to another student's answer."""
    for folder, folders, names in os.walk(top):
        for name in folders + names:
            path = Path(folder, name)
            parts, status = path.relative_to(top).parts, path.lstat()
            if stat.S_ISREG(status.st_mode):
                yield File(parts, status.st_size, partial(io.FileIO, path))
            elif stat.S_ISDIR(status.st_mode):
                yield File((*parts, ""), 0, partial(refuse, "is a folder"))
            else:
                yield File(parts, 0, partial(refuse, "is a link or a device, and not a file"))
                if path.is_dir():
                    yield File((*parts, ""), 0, partial(refuse, "is a folder"))


def name_of(entry: zipfile.ZipInfo) -> str:
    """Python reads a name without NAME_IS_UTF8 in DOS's code page 437. But many programs, such as
    `zip`, write UTF-8 and leave that flag clear."""
    if not entry.flag_bits & NAME_IS_UTF8:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def in_zip(source: Path | IO[bytes]) -> Iterator[File]:
    try:
        archive = zipfile.ZipFile(source)
    except ZIP_ERRORS as error:
        raise Refused("is not a ZIP file, or is damaged") from error
    for entry in archive.infolist():
        *folders, name = name_of(entry).replace("\\", "/").split("/")
        opener: Callable[[], IO[bytes]] = partial(archive.open, entry)
        # With the other methods, Python cannot bound the memory that one read takes.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            opener = partial(refuse, "is packed by another method than ZIP's usual Deflate")
        elif entry.flag_bits & HAS_PASSWORD:
            opener = partial(refuse, "has a password")
        path = (*(folder for folder in folders if folder not in ("", ".", "..")), name)
        yield File(path, entry.file_size, opener)
