"""Output files, which appear whole or not at all."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from tilewright.errors import TilewrightError, UsageError


def check_targets(paths: Sequence[Path]) -> None:
    """Finds before the work what would stop `write_whole` after it."""
    for index, path in enumerate(paths):
        folder = path.resolve().parent
        if path.is_dir():
            raise UsageError(f"{path} is a directory")
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is not a regular file")
        if not folder.is_dir():
            raise UsageError(f"{path} cannot be written, as there is no directory {folder}")
        if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
            raise UsageError(f"{path} cannot be written, as it or its directory is read-only")
        if path.resolve() in (earlier.resolve() for earlier in paths[:index]):
            raise UsageError(f"{path} is named for two outputs")


def write_whole(contents: Mapping[Path, bytes]) -> None:
    """No file is replaced until all have been written. A link stays a link, and a file keeps its permissions."""
    check_targets(list(contents))
    drafts = {path: path.resolve().with_name(f".tilewright-{os.urandom(16).hex()}") for path in contents}
    try:
        for path, draft in drafts.items():
            draft.write_bytes(contents[path])
            with contextlib.suppress(OSError):  # a new file, or a file system without permissions
                shutil.copymode(path, draft)
        for path, draft in drafts.items():
            draft.replace(path.resolve())
    except OSError as cause:
        raise TilewrightError(f"{path} cannot be written: {cause.strerror}") from cause
    finally:
        for draft in drafts.values():
            with contextlib.suppress(OSError):
                draft.unlink()
