"""Loads a guest's own modules with probes, and keeps what the probes note. A process has one recorder."""

import ast
import builtins
import os
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, Final

from conformance.core.feedback import Feedback, Progress
from conformance.targets.probes import retrofit, rewriting
from conformance.targets.probes.operands import NOTES, Operand

_NOT_THE_GUESTS: Final = (sysconfig.get_path("stdlib") + os.sep, str(Path(__file__).parents[2]) + os.sep)
_INSTALLED: Final = {"site-packages", "dist-packages"}
_CODE: Final = (".py", ".pyc", ".so")


class _Loader(SourceFileLoader):
    """It keeps its bytecode beside Python's own, under another name, as pytest does."""

    def source_to_code(self, data: Any, path: Any, *arguments: Any, **keywords: Any) -> CodeType:  # type: ignore[override]
        try:
            tree = rewriting.with_probes(ast.parse(data, path), self.name)
            code: CodeType = compile(tree, path, "exec", dont_inherit=True)
        except (RecursionError, SyntaxError):  # Python says what is wrong, if it cannot compile this either.
            return super().source_to_code(data, path)
        return code

    def get_data(self, path: str) -> bytes:
        return super().get_data(self._renamed(path))

    def set_data(self, path: str, data: Any, *, _mode: int = 0o666) -> None:
        super().set_data(self._renamed(path), data, _mode=_mode)

    def _renamed(self, path: str) -> str:
        if not path.endswith(".pyc"):
            return path
        return f"{path.removesuffix('.pyc')}-ghconform{rewriting.VERSION}-{self.name}.pyc"


class Recorder:
    """It is the guest's `Probes`, and the finder that gives the guest's modules their loader."""

    def __init__(self) -> None:
        self._hits: set[str] = set()
        self._hits_counted = 0
        self._counted: set[str] = set()
        self._fed_back: set[str] = set()
        self._watching: list[bool] = []
        """Feedback is on while this list has an item. Testing that is the least that a probe can cost."""
        self._files: dict[str, str] = {}
        self._modules: dict[str, tuple[str, tuple[str, ...]]] = {}
        self._new_modules: list[str] = []
        self._at_import: set[str] = set()
        self._progress: list[Progress] = []
        self._opened: dict[str, None] = {}
        self._top = ""
        self._loaded_with: dict[str, list[str]] = {}
        self._retrofitted: set[str] = set()
        self._counts_coverage = True
        self.is_in_guest = False
        """Only the modules and files that the guest's own code asks for are the guest's."""

    @contextmanager
    def loading(self, module: str) -> Iterator[None]:
        """Starts the count afresh, for the guest that is imported within this block."""
        if not self._top:
            self._install()
        self._top, self.is_in_guest = module.partition(".")[0], True
        self._hits.clear()
        self._new_modules = []
        try:
            yield
        finally:
            self.is_in_guest = False
            # A module is imported only once, so what it ran then also counts for a later run in this process.
            self._at_import |= self._hits
            self._hits |= self._at_import
            self._hits_counted, self._counted, self._progress = 0, set(), []
        used = retrofit.modules_used_by(module, self._is_own_module)
        known = (each.__name__ for each in used if each.__name__ in self._modules)
        self._new_modules = [*self._loaded_with.setdefault(module, self._new_modules), *known]
        late = [each for each in used if each.__name__ not in self._modules]
        self._counts_coverage = module in self._modules and not late
        self._retrofit(late)

    def _retrofit(self, late: list[ModuleType]) -> None:
        """What these modules ran as they loaded is not known, so they give feedback but no coverage."""
        versions = {}
        for name, file in {each.__name__: str(each.__file__) for each in late}.items():
            if name not in self._retrofitted:
                self._retrofitted.add(name)
                with suppress(OSError, SyntaxError):
                    source = Path(file).read_bytes()
                    plain = compile(source, file, "exec", dont_inherit=True)
                    versions[plain] = _Loader(name, file).source_to_code(source, file)
        if versions:
            retrofit.replace_code(versions)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not self.is_in_guest:
            return None
        finders = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        if spec and spec.origin and type(spec.loader) is SourceFileLoader and self._is_own(name, spec.origin):
            spec.loader, self._files[name] = _Loader(name, spec.origin), spec.origin
        return spec

    def set_feedback(self, is_on: bool) -> None:
        if is_on and not self._watching:
            self._count()
            self._hits.clear()
            self._hits_counted, self._fed_back = 0, set()
            NOTES.clear()
        self._watching[:] = [True] * is_on

    def take_feedback(self) -> Feedback | None:
        if not self._watching:
            return None
        reached = self._hits - self._fed_back if len(self._hits) > len(self._fed_back) else set()
        self._fed_back |= reached
        feedback = Feedback(tuple(sorted(reached)), tuple(NOTES.comparisons), tuple(self._opened))
        NOTES.clear()
        return feedback

    def take_progress(self) -> list[Progress]:
        self._count()
        progress, self._progress = self._progress, []
        return progress if self._counts_coverage else []

    def _count(self) -> None:
        if len(self._hits) == self._hits_counted and not self._new_modules:
            return
        self._hits_counted, reached = len(self._hits), self._hits - self._counted
        self._counted |= reached
        modules = {name: self._modules[name] for name in self._new_modules}
        self._new_modules = []
        if reached or modules:
            self._progress.append(Progress(modules, tuple(reached)))

    def _install(self) -> None:
        names = {
            rewriting.HIT: self._hits.add,
            rewriting.WATCHING: self._watching,
            rewriting.OPERAND: Operand,
            rewriting.PROBES: self._announce,
        }
        vars(builtins).update(names)
        sys.meta_path.insert(0, self)
        sys.addaudithook(self._audit)

    def _announce(self, module: str, probes: str) -> None:
        self._modules[module] = self._files.get(module, module), tuple(probes.splitlines())
        self._new_modules.append(module)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and self.is_in_guest and isinstance(arguments[0], str | bytes | os.PathLike):
            file = os.fsdecode(arguments[0])
            if not file.endswith(_CODE) and "__pycache__" not in file and file.isprintable():
                self._opened[os.path.abspath(file)] = None  # noqa: PTH100 (this must not touch the disk)

    def _is_own_module(self, module: ModuleType) -> bool:
        is_source = type(getattr(module, "__loader__", None)) in (SourceFileLoader, _Loader)
        return is_source and self._is_own(module.__name__, str(module.__file__))

    def _is_own(self, name: str, file: str) -> bool:
        """The guest's package is its own wherever it is installed. Its installed dependencies are not."""
        if name.partition(".")[0] == self._top:
            return True
        return not file.startswith(_NOT_THE_GUESTS) and _INSTALLED.isdisjoint(Path(file).parts)


RECORDER: Final = Recorder()
