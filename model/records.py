"""A run's record as flat tables, for files and for sweeps."""

import pandas as pd

from itinerant.model.base import Model


def model_table(model: Model) -> pd.DataFrame:
    """A row for each step."""
    return model.datacollector.get_model_vars_dataframe().reset_index(names="Step")


def agent_table(model: Model) -> pd.DataFrame:
    """A row for each agent at each step."""
    return model.datacollector.get_agent_vars_dataframe().reset_index()
