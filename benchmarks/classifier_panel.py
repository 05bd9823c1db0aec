"""Print how the classifier and the paper's test fare on systems of known kind. Takes about three minutes.

python benchmarks/classifier_panel.py [--rows N]... [--seeds N] [--held-out-only]
"""

import click
import pandas as pd

from itinerant.analysis.known_systems import KNOWN_SYSTEMS, judge_systems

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
@click.option("--seeds", default=5, show_default=True)
@click.option("--held-out-only", is_flag=True)
def main(lengths: tuple[int, ...], seeds: int, held_out_only: bool) -> None:
    for held_out in (True,) if held_out_only else (True, False):
        systems = [system for system in KNOWN_SYSTEMS if system.held_out == held_out]
        for n_rows in lengths:
            runs = judge_systems(n_rows, range(FIRST_SEED, FIRST_SEED + seeds), systems)
            print(f"\n{'Held-out' if held_out else 'Tuning'} systems, {n_rows:,} rows")
            print(runs.groupby(["kind", "system"], sort=False).apply(tally).to_string())
            print(runs.groupby("kind", sort=False).apply(tally).to_string())
            shares = runs.outcome.value_counts(normalize=True)
            print(", ".join(f"{share:.1%} {outcome}" for outcome, share in shares.items()), flush=True)


if __name__ == "__main__":
    main()
