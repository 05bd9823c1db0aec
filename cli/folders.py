"""What the commands check before they write to a folder."""

from collections.abc import Iterable
from pathlib import Path


def refuse_overwriting(folder: Path, names: Iterable[str]) -> None:
    if taken := [name for name in names if (folder / name).exists()]:
        raise ValueError(
            f"{folder} already holds {taken[0]}, which would be overwritten. Choose another folder."
        )
