def ran(model, steps):
    model.run_for(steps)
    return model


def same_records(one, other):
    """Whether two runs' tables are equal, to the bit."""
    tables = ("get_model_vars_dataframe", "get_agent_vars_dataframe")
    return all(
        getattr(one.datacollector, each)().equals(getattr(other.datacollector, each)()) for each in tables
    )
