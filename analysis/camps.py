"""Measures of a population that is divided between two ideas."""


def is_split(low_share: float, high_share: float) -> bool:
    """Whether each pole (beliefs below 1/3, above 2/3) holds a tenth or more, and more than the middle.

    An empty middle is not enough, since consensus leaves it empty too.
    """
    smaller = min(low_share, high_share)
    return bool(smaller >= 0.1 - 1e-12 and smaller > 1.0 - low_share - high_share + 1e-12)


def assortativity(visits: int, within_camp: int, novel_visitors: int, novel_hosts: int) -> float | None:
    """How far visits keep within camps: 0 is random mixing, 1 is isolation (Newman 2003, eq 2).

    None if chance alone would keep every visit within one camp.
    """
    by_chance = novel_visitors * novel_hosts + (visits - novel_visitors) * (visits - novel_hosts)
    if by_chance == visits * visits:
        return None
    return (within_camp * visits - by_chance) / (visits * visits - by_chance)
