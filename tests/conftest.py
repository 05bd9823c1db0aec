import gc


def pytest_collection_finish():
    """The libraries and the collected tests stay, so the garbage collector need not visit them again."""
    gc.freeze()
    gc.set_threshold(10_000)
