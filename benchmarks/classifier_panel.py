"""Print how the classifier and the paper's test fare on systems of known kind. Takes about half an hour.

python benchmarks/classifier_panel.py [--rows N]... [--seeds N] [--held-out-only] [--clean-only]
"""

import click
import pandas as pd

from itinerant.analysis.known_systems import KNOWN_SYSTEMS, judge_systems
from itinerant.analysis.rough_data import TRANSFORMS

FIRST_SEED = 1000  # the thresholds were set on lower seeds


def tally(runs: pd.DataFrame) -> pd.Series:
    return pd.Series(
        {
            "series": len(runs),
            **{outcome: (runs.outcome == outcome).sum() for outcome in ("right", "undecided", "wrong")},
            "called itinerant": (runs.verdict == "chaotic_itinerancy").sum(),
            "pass the paper's test": runs.passes_paper_test.sum(),
        }
    )


@click.command(help=__doc__)
@click.option("--rows", "lengths", multiple=True, default=(20_000, 5000), show_default=True, type=int)
@click.option("--seeds", default=3, show_default=True)
@click.option("--held-out-only", is_flag=True)
@click.option("--clean-only", is_flag=True, help="Leave out clipping, noise and the other transforms.")
def main(lengths: tuple[int, ...], seeds: int, held_out_only: bool, clean_only: bool) -> None:
    for held_out in (True,) if held_out_only else (True, False):
        systems = [system for system in KNOWN_SYSTEMS if system.held_out == held_out]
        for n_rows in lengths:
            transforms = ["clean"] if clean_only else TRANSFORMS
            runs = judge_systems(n_rows, range(FIRST_SEED, FIRST_SEED + seeds), systems, transforms)
            print(f"\n{'Held-out' if held_out else 'Tuning'} systems, {n_rows:,} rows")
            clean = runs[runs["transform"] == "clean"]
            print(clean.groupby(["kind", "system"], sort=False).apply(tally).to_string())
            print(clean.groupby("kind", sort=False).apply(tally).to_string())
            print(runs.groupby("transform", sort=False).apply(tally).iloc[:, :4].to_string())
            for run in runs[runs.outcome == "wrong"].to_dict("records"):
                print("Wrong: {system}, {transform}, seed {seed}: {verdict}".format(**run), flush=True)


if __name__ == "__main__":
    main()
