"""The engine's own tables, cells and columns. No user's attribute has a space in its name."""

WORLD, AGENT, TIE, BOND, REQUEST, MODEL = "world", "agent", "tie", "bond", "request", "model"

# The header begins with cells that steer the run.
STEP_CELL, HALT_CELL, PAUSE_CELL, ASKED_CELL, STOP_CELL, ERROR_CELL = range(6)
SHARED_CELLS = 8
STEP, PAUSE, ASKED = "step", "wants Python", "changes asked"

CLASS, LUCK, DRAWS, ORDER = "its class", "its luck", "its draws", "its turn"
OBSERVED, LIKELIHOOD, ON_OFFER = "choice observed", "chance of choice", "choices on offer"

# What every row is given, under names that a user's own `world` or `index` cannot hide.
THE_WORLD, THE_INDEX, THE_LUCK, THE_NEIGHBOURS = "the world", "the index", "the luck", "the neighbours"
THE_REQUESTS, TRACKING = "the requests", "is tracked"

BLOCK = 256  # rows that go through a pass's stages together
PADDING = 32  # zeroed rows after the last, which a vector may read


def ends(table: str) -> tuple[str, str]:
    """The columns that say which rows of `table` are an agent's."""
    return f"first {table}", f"{table} limit"
