import os

import pytest

from tests.visualization import serving


@pytest.fixture(scope="module")
def browser():
    if serving.CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no Chromium on PATH.")
    with serving.chromium() as context:
        yield context


@pytest.fixture(scope="module")
def server(browser):
    with serving.serve(*serving.SOLARA_RUN, "visualization/app.py") as running:
        yield running
