"""From LLVM's text to the address of machine code in this process."""

import ctypes
import re
import threading
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import llvmlite
import llvmlite.binding as llvm
from numba.core.compiler_lock import global_compiler_lock

from itinerant.agents.machinery import cache as disk
from itinerant.model.engine.names import ERROR_CELL, SHARED_CELLS, STOP_CELL

FROM_C = ["exp", "expm1", "log", "log1p", "log2", "log10", "erf", "erfc", "sinh", "cosh", "tanh"]
FROM_C += ["sin", "cos", "tan", "asin", "acos", "atan", "atan2", "pow", "fmod"]  # the last three take two
MODULE = """
define i64 @kernel(ptr noalias align 8 dereferenceable({size}) %header,
                   i64 %start, i64 %stop, ptr noalias %scratch) nounwind {{
{body}
}}
define internal i1 @interrupted(ptr %header) noinline cold nounwind {{
  %state = call i32 @PyGILState_Ensure()
  %answer = call i32 @PyErr_CheckSignals()
  %raised = icmp ne i32 %answer, 0
  %stop = getelementptr i64, ptr %header, i64 {stop}
  br i1 %raised, label %keep, label %done
keep:
  %error = call ptr @PyErr_GetRaisedException()
  %cell = getelementptr i64, ptr %header, i64 {error}
  store volatile ptr %error, ptr %cell
  store volatile i64 1, ptr %stop
  br label %done
done:
  call void @PyGILState_Release(i32 %state)
  %flag = load volatile i64, ptr %stop
  %found = icmp ne i64 %flag, 0
  ret i1 %found
}}
declare i32 @PyGILState_Ensure()
declare void @PyGILState_Release(i32)
declare i32 @PyErr_CheckSignals()
declare ptr @PyErr_GetRaisedException()
{declarations}
!0 = !{{}}
!1 = !{{!"itinerant"}}
{regions}
"""

_lock = threading.Lock()
_addresses: dict[str, int] = {}


@cache
def target() -> tuple[Any, Any]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    for name in re.findall(r"declare \w+ @(Py\w+)", MODULE):
        llvm.add_symbol(name, ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value)

    def machine() -> Any:
        kind = llvm.Target.from_triple(llvm.get_process_triple())
        return kind.create_target_machine(*disk.processor(), opt=2, jit=True)

    return machine(), llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine())


def module(body: str, size: int, regions: Sequence[int] = (), symbols: Iterable[str] = ()) -> str:
    pure = "nobuiltin nounwind willreturn memory(none)"  # nobuiltin: LLVM's shortcuts round differently
    declarations = [
        f"declare double @{name}(double{', double' * (name in FROM_C[-3:])}) {pure}" for name in FROM_C
    ]
    declarations += [f"{each} = external constant [3 x ptr]" for each in sorted(symbols)]
    notes = [f'!{n - 1} = !{{!"c{n}", !1, i64 0}}\n!{n} = !{{!{n - 1}, !{n - 1}, i64 0}}' for n in regions]
    return MODULE.format(
        size=8 * size,
        body=body,
        stop=STOP_CELL,
        error=ERROR_CELL,
        declarations="\n".join(declarations),
        regions="\n".join(notes),
    )


@cache
def listener() -> int:
    """A kernel that only says whether the run has been interrupted."""
    text = module(
        "%heard = call i1 @interrupted(ptr %header)\n%answer = zext i1 %heard to i64\nret i64 %answer",
        SHARED_CELLS,
    )
    return address_of(text, key_of(text))


def key_of(text: str) -> str:
    return disk.key(text, llvmlite.__version__)


def address_of(text: str, key: str) -> int:
    """`text` defines the function `kernel`."""
    with _lock, global_compiler_lock:  # numba's, since it shares LLVM's state
        if key not in _addresses:
            engine, name = target()[1], f"kernel_{key}"
            if (compiled := disk.load(key)) is None:
                disk.save(key, compiled := _compile(text.replace("@kernel", f"@{name}", 1)))
            engine.add_object_file(llvm.ObjectFileRef.from_data(compiled))
            engine.finalize_object()
            _addresses[key] = engine.get_function_address(name)
        return _addresses[key]


def _compile(text: str) -> bytes:
    machine, module = target()[0], llvm.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_unrolling = options.slp_vectorization = False
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)
    return machine.emit_object(module)
