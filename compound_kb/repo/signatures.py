"""Telling cheaply whether files have changed. Light enough for the agent hook."""

import os

from compound_kb.repo.location import SHARED_COPIES, Location


def signatures(location: Location, folders: list[str], files: list[str]) -> list[str]:
    """A line for each watched file, and each copy of a shared store, that changes whenever the file does."""
    return file_signatures(location.root, folders, files) + file_signatures(
        location.shared_state(""), [SHARED_COPIES], []
    )


def file_signatures(root: str, folders: list[str], files: list[str]) -> list[str]:
    """Links inside a store are not followed."""
    found = []
    waiting = []
    for folder in folders:
        # It may have become a link since it was first watched.
        is_real = os.path.realpath(f"{root}/{folder}") == os.path.normpath(f"{os.path.realpath(root)}/{folder}")
        waiting += [folder] if is_real else []
        found += [] if is_real else [f"{folder}\tlink"]
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(f"{root}/{folder}") as entries:
                for entry in entries:
                    if entry.is_file(follow_symlinks=False):
                        stat = entry.stat()
                        found.append(f"{folder}/{entry.name}\t{stat.st_size ^ stat.st_mtime_ns + stat.st_ctime_ns}")
                    elif entry.is_dir(follow_symlinks=False) and entry.name != ".git":
                        waiting.append(f"{folder}/{entry.name}")
        except NotADirectoryError:  # a decision log that is one file
            files = [*files, folder]
        except OSError:
            continue
    for name in files:
        try:
            stat = os.stat(f"{root}/{name}")
        except OSError:
            continue
        found.append(f"{name}\t{stat.st_size ^ stat.st_mtime_ns + stat.st_ctime_ns}")
    # A name that is not valid Unicode cannot be stored, or written in a pointer.
    return [line for line in found if line.isascii() or line.replace("\t", "").isprintable()]
