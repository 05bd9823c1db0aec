"""How the commands write their files, none of which takes the place of another."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RUN_FILES = ("scenario.json", "summary.json", "model.csv", "agents.csv", "panel.png")


def refuse_overwriting(folder: Path, names: Iterable[str]) -> None:
    if taken := [name for name in names if (folder / name).exists()]:
        raise ValueError(
            f"{folder} already holds {taken[0]}, which would be overwritten. Choose another folder."
        )


def refuse_existing(path: Path) -> None:
    if path.exists():
        raise ValueError(f"{path} exists, and would be overwritten. Choose another name.")


def save_figure(figure: "Figure", path: Path) -> None:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # letters that the font lacks
        figure.savefig(path)
