"""The `itinerant` command. Each subcommand imports what it needs when it runs, so `--help` is instant."""

import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

COMMANDS = ("new", "run", "params", "app", "sweep", "replicate", "calibrate", "diagnose", "track", "fit")


class Mistake(click.ClickException):
    """Something the user can mend: one message, no traceback."""

    exit_code = 2


class Commands(click.Group):
    """Finds subcommand NAME as `command` in this package's module NAME."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def main(self, *arguments: Any, **options: Any) -> Any:
        gc.set_threshold(10_000)  # or a tenth of the start goes on looking for garbage among the imports
        # Windows writes redirected output in a code page that has no Greek letters.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="namereplace")
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # `itinerant ... | head` is no mistake, and click ends it quietly
        except (click.ClickException, click.exceptions.Exit, click.Abort):
            raise
        except Exception as error:
            user_code = sys.modules.get("itinerant.model.user_code")  # without it, none has run
            message = user_code and user_code.slip(error)
            if not message and not isinstance(error, ValueError | OSError):
                raise
            raise Mistake(message or str(error)) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="itinerant")
def main() -> None:
    """Active-inference agent-based models: run, sweep, replicate and watch them."""
