"""The page. Serve it with `solara run visualization/app.py`, or with `itinerant app`."""

import os
import sys
import traceback
import warnings

import solara
import solara.checks
import solara.server.reload
import solara.server.settings

# Solara would otherwise report its use to Mixpanel and to solara.dev.
solara.server.settings.telemetry.mixpanel_enable = False
solara.checks.should_perform_solara_check = lambda: False
solara.checks.should_perform_jupyter_check = lambda: False
solara.server.settings.theme.title = "itinerant"
solara.server.settings.theme.show_banner = False
# The browser holds each tab's run, so a tab that finds a new server can start over without asking.
solara.server.settings.state.auto_remount = True
solara.server.settings.theme.force_refresh = True
# Said at every visit over plain HTTP, and only of use to those who embed the page in another.
warnings.filterwarnings("ignore", "Cookies with samesite=none")

if __name__ == "__main__" and not os.environ.get("ITINERANT_SOURCE_IS_FIXED"):
    # When a source file is saved, Solara runs this file again, but forgets only the modules beside it.
    if loader := sys.modules.get("itinerant.model.user_code"):
        loader.forget_helpers()
    for name in [name for name in sys.modules if name.partition(".")[0] == "itinerant"]:
        del sys.modules[name]

from itinerant.visualization.slips import account  # noqa: E402

try:
    from itinerant.model.user_code import own_modules
    from itinerant.visualization.choice import chosen
    from itinerant.visualization.view import LiveView

    model, options = chosen()
    slip = None
    for module in own_modules().values():  # Solara watches only those that it has seen imported
        if os.path.isfile(file := getattr(module, "__file__", "")):
            solara.server.reload.watch_file(file)
except Exception as error:  # Solara's own account is a traceback through its code and ours
    slip = account(error.__cause__ or error)
    traceback.print_exc()


@solara.component
def Page() -> None:
    view = solara.use_memo(lambda: None if slip else LiveView.filling_window(model, **options), [])
    solara.use_effect(lambda: view.close if view else None, [])
    solara.Style("html { overflow: hidden !important; }")
    if view:
        solara.Column(children=[view])
    else:
        solara.Preformatted(f"{slip}\n\nMend this and save the file, and the run will come back.")


@solara.component
def Layout(children: list[solara.Element]) -> None:
    solara.Column(children=children)
