"""The highest point of a log-likelihood in the unit cube, and how far each coordinate can stray from it."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.stats import chi2, qmc

DROP = chi2.ppf(0.95, 1) / 2  # of the log-likelihood, at the ends of a 95% interval
EDGE = 1e-3  # nearer than this to a bound counts as on it

type Height = Callable[[np.ndarray], float]


@dataclass(frozen=True)
class Point:
    place: np.ndarray
    height: float


def climb(
    height: Height,
    start: np.ndarray,
    reach: float,
    finest: float,
    held: int | None = None,
    enough: float = math.inf,
) -> Point:
    """Go uphill from `start`, in steps from `reach` down to `finest`, leaving the coordinate `held` alone.

    COBYQA fits quadratics to points that lie well apart, so small jumps in the height do not mislead it.
    """
    moving = np.arange(len(start)) != held
    best = Point(start, height(start))

    def depth(part: np.ndarray) -> float:
        nonlocal best
        place = start.copy()
        place[moving] = part.clip(0, 1)
        best = max(best, found := Point(place, height(place)), key=lambda point: point.height)
        return -found.height

    if size := int(moving.sum()) * (best.height < enough):
        options = {"initial_tr_radius": reach, "final_tr_radius": min(finest, reach), "f_target": -enough}
        minimize(
            depth,
            start[moving],
            method="COBYQA",
            bounds=[(0, 1)] * size,
            options=options | {"maxfev": 80 * size},
        )
    return best


def summit(height: Height, start: np.ndarray, finest: float, seed: int) -> Point:
    """Climb from the best of `start` and an even spread of points, which gets clear of flat regions."""
    size = len(start)
    spread = qmc.Sobol(size, rng=seed).random_base2(math.ceil(math.log2(8 * size)))
    starts = sorted([start, *spread], key=height, reverse=True)[: min(size, 3)]
    best = max((climb(height, each, 0.15, 10 * finest) for each in starts), key=lambda point: point.height)
    return climb(height, best.place, 0.03, finest)


def profile_end(height: Height, top: Point, axis: int, bound: int, drop: float, tolerance: float) -> Point:
    """Where, on the way to `bound`, the best that the other coordinates can do has fallen by `drop`.

    The root of the fall is nearly straight in the distance, so a secant on it needs few points.
    """
    room, goal = abs(bound - top.place[axis]), math.sqrt(drop)
    inside, near, near_root = top, 0.0, 0.0
    far, far_root, distance, slope = math.inf, math.inf, min(0.03, room), np.zeros(len(top.place))
    for _ in range(30 if room else 0):
        start = (inside.place + slope * (distance - near)).clip(0, 1)
        start[axis] = bound if distance == room else top.place[axis] + (2 * bound - 1) * distance
        reach = float(np.clip(distance - near, 0.005, 0.1))
        found = climb(
            height, start, reach, max(tolerance * reach / 5, 1e-5), axis, top.height - tolerance / 2 + 1e-9
        )
        root = math.sqrt(max(top.height - found.height, 0))
        if abs(root - goal) < tolerance or (root < goal and distance == room):
            return found
        slope = (found.place - inside.place) / (distance - near)
        if root < goal:
            inside, near, near_root = found, distance, root
        else:
            far, far_root, outside = distance, root, found
        if far - near < tolerance * near:
            return outside
        if far < math.inf:
            distance = near + (far - near) * float(
                np.clip((goal - near_root) / (far_root - near_root), 0.1, 0.9)
            )
        else:
            distance = min(room, distance * min(1.05 * goal / max(root, 1e-9), 3))
    return outside if far < math.inf else inside


def leans_on(height: Height, end: Point, axis: int, margin: float) -> bool:
    """Whether `end` is where it is because the coordinate `axis` has run into a bound."""
    if EDGE < end.place[axis] < 1 - EDGE:
        return False
    inward = end.place.copy()
    inward[axis] = abs(round(inward[axis]) - 0.1)
    return height(inward) < end.height - margin
