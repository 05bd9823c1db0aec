"""Loads a user's own file, where the user names it as code: "leader.py:Leader" or "package.module:Leader"."""

import hashlib
import linecache
import os
import sys
import sysconfig
import traceback
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module, invalidate_caches
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from itinerant.agents.validation import unknown_name
from itinerant.files.content import read_bytes
from itinerant.gallery import FILES
from itinerant.model import MODELS, Model

LIBRARIES = tuple(sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib", "platlib"))

_helpers: set[str] = set()  # the user's modules that loaded files have imported
_folders: list[str] = []  # what we have added to `sys.path`
_once: list[set[str]] = []  # the files loaded in each open `loading_once`


def find_model(given: Any, folder: Path = Path()) -> type[Model]:
    """The model that a name, "FILE.py:Class", "FILE.py" or the class itself stands for."""
    if isinstance(given, os.PathLike):
        given = os.fspath(given)
    if isinstance(given, str) and names_a_file(given):
        return _only_model(load_file(folder / Path(given).expanduser()), given)
    found = find(given, "model", folder) if isinstance(given, str) and ":" in given else given
    if isinstance(found, str) and found not in MODELS:
        if found not in gallery():
            if (folder / f"{found}.py").is_file():
                raise ValueError(f"Unknown model {found!r}. For your own file, write {found}.py.")
            raise unknown_name(found, [*MODELS, *gallery()], "model")
        return _only_model(load_file(gallery()[found]), found)
    if isinstance(found, str):
        return MODELS[found]
    if not (isinstance(found, type) and issubclass(found, Model)):
        raise ValueError(
            f"A model must be one of {', '.join(MODELS)}, a file of yours, or a subclass of one of "
            f"itinerant's models, and {given!r} is none."
        )
    return found


def gallery() -> dict[str, Path]:
    """The example models' files, by name. They are loaded as a user's own would be."""
    return {name: path for name, path in FILES.items() if name != "starter"}


def gallery_model_called(class_name: str) -> str | None:
    """The name of the example whose model's class is called this."""
    modules = {name: import_module(f"itinerant.gallery.{name}") for name in gallery()}
    return next((name for name in modules if _only_model(modules[name], name).__name__ == class_name), None)


def names_a_file(text: str) -> bool:
    return text.lower().endswith(".py")


def find_classes(given: Any, entry: str, folder: Path = Path()) -> Any:
    """A class or a dict of them by node, with the classes in place of their names."""
    if isinstance(given, Mapping):
        return {node: find_classes(each, entry, folder) for node, each in given.items()}
    found = find(given, entry, folder)
    if found is not None and not isinstance(found, type):
        raise ValueError(f"{entry} must be a class, and {given!r} is not.")
    return found


def find(given: Any, entry: str, folder: Path = Path()) -> Any:
    """The class or function that "FILE.py:name" stands for. Anything but text stands for itself."""
    if not isinstance(given, str):
        return given
    place, _, name = given.rpartition(":")
    if not place or not name.isidentifier():
        raise ValueError(f'{entry} must name a file and what is in it, as in "mine.py:Name", not {given!r}.')
    path = folder / Path(place if names_a_file(place) else place.replace(".", "/") + ".py").expanduser()
    if names_a_file(place) or path.is_file():
        module = load_file(path)
    else:
        with _importing(place):
            module = import_module(place)
    names = [each for each, value in vars(module).items() if callable(value)]
    if name not in names:
        raise (
            unknown_name(name, names, f"name in {place},") if names else ValueError(f"{place} has no {name}.")
        )
    return getattr(module, name)


def load_file(path: Path) -> ModuleType:
    """Run a file as a module whose name hides no other, with its folder open to `import`.

    Each call runs it afresh, with the modules that it imports from beside it, unless inside `loading_once`.
    """
    content, file = read_bytes(path), str(path.resolve())
    name = "_file_" + hashlib.sha256(file.encode() + content).hexdigest()[:16]
    if _once and name in _once[-1]:
        return sys.modules[name]
    if not (_once and _once[-1]):
        forget_helpers()
    if (beside := os.path.dirname(file)) not in sys.path:
        sys.path.append(beside)
        _folders.append(beside)
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = file
    with _importing(str(path)), _noting_helpers(beside):
        code = compile(content, file, "exec", dont_inherit=True)
        remember_source(file, decode_source(content).splitlines(keepends=True))
        exec(code, vars(module))
    if _once:
        _once[-1].add(name)
    return module


@contextmanager
def loading_once() -> Iterator[None]:
    """Within this, names from one file share one run of it, so that its classes know each other."""
    _once.append(set())
    try:
        yield
    finally:
        _once.pop()


def import_helper(name: str) -> ModuleType:
    """Import a module that a loaded file will ask for later, and count it among that file's."""
    with _noting_helpers(*_folders):
        return import_module(name)


def remember_source(file: str, lines: list[str]) -> None:
    """Have `inspect.getsource` give these lines, whatever the disk holds."""
    linecache.cache[file] = (sum(map(len, lines)), None, lines, file)


def forget_helpers() -> None:
    """So that an edit to one takes effect. One that the user's script has since imported stays."""
    held = {id(value) for value in vars(sys.modules["__main__"]).values()}
    while _helpers:
        if id(sys.modules.get(name := _helpers.pop())) not in held:
            sys.modules.pop(name, None)
    while _folders:
        if (folder := _folders.pop()) in sys.path:
            sys.path.remove(folder)
    invalidate_caches()


@contextmanager
def _noting_helpers(*folders: str) -> Iterator[None]:
    # Python's cached bytecode would miss an edit of the same length within the same second.
    before, setting, sys.dont_write_bytecode = set(sys.modules), sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = setting
        for name, module in own_modules().items():
            if name not in before and str(module.__file__).startswith(folders):
                _helpers.add(name)
                linecache.updatecache(str(module.__file__))


def _only_model(module: ModuleType, file: str) -> type[Model]:
    models = [v for v in vars(module).values() if isinstance(v, type) and issubclass(v, Model)]
    models = list(dict.fromkeys(cls for cls in models if cls.__module__ == module.__name__))
    if not models:
        raise ValueError(f"{file} defines no model. {_what_to_do(module, file)}")
    if len(models) > 1:
        names = ", ".join(cls.__name__ for cls in models)
        raise ValueError(
            f"{file} has several models ({names}). Name one, as in {file}:{models[-1].__name__}."
        )
    return models[0]


def _what_to_do(module: ModuleType, file: str) -> str:
    own = [v for v in vars(module).values() if isinstance(v, type) and v.__module__ == module.__name__]
    for cls in own:
        for name, model in MODELS.items():
            if issubclass(cls, model.agent_base):
                return f"To use its agents, write `{name} --agent-class {file}:{cls.__name__}` in its place."
    return "Add a subclass of NetworkModel, and name your agents' class in it as `agent_class`."


def is_own(namespace: Mapping[str, Any]) -> bool:
    """Whether these are the globals of the user's script, notebook or module, and not of a library."""
    name, file = str(namespace.get("__name__")), str(namespace.get("__file__"))
    if name.startswith("itinerant."):
        return False
    if name == "__main__":
        return "site-packages" not in file and Path(file).stem != "itinerant"
    return names_a_file(file) and "site-packages" not in file and not file.startswith(LIBRARIES)


def own_modules() -> dict[str, ModuleType]:
    modules = sys.modules.copy().items()
    return {name: each for name, each in modules if type(each) is ModuleType and is_own(vars(each))}


def slip(error: BaseException) -> str | None:
    """One line with the user's file and line and Python's error, or None if no code of theirs was running."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return f"{Path(error.filename).name}, line {error.lineno}: {type(error).__name__}: {error.msg}"
    frames = list(traceback.walk_tb(error.__traceback__))
    for frame, line in reversed(frames):
        if is_own(frame.f_globals):
            return f"{Path(frame.f_code.co_filename).name}, line {line}: {_with_hint(error)}"
    return None


def _with_hint(error: BaseException) -> str:
    """With Python's own "Did you mean", if it has one."""
    return f"{type(error).__name__}: {traceback.TracebackException.from_exception(error, lookup_lines=False)}"


@contextmanager
def _importing(place: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        message = slip(error) or f"{place} cannot be imported. {type(error).__name__}: {error}"
        raise ValueError(message) from error


@contextmanager
def one_line_slips() -> Iterator[None]:
    """Turn what the user's code raises into a ValueError of one line. Any other error passes as it is."""
    try:
        yield
    except Exception as error:
        if message := slip(error):
            raise ValueError(message) from error
        raise


def classes_in(*given: type | Mapping[Hashable, type] | None) -> list[type]:
    """The distinct classes in arguments like `agent_class`."""
    found = (cls for each in given for cls in (each.values() if isinstance(each, Mapping) else [each]))
    return list(dict.fromkeys(cls for cls in found if cls is not None))
