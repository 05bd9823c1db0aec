"""What LLVM must be told before it applies a loop's body to several rows at once. No result depends on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir

WHOLE = ir.IntType(64)
# (while compiling, afterwards). Only innermost loops are vectorised, so a short horizon must be unrolled.
# Masks in place of a scalar remainder make six agents as cheap as eight.
LLVM_OPTIONS = {
    "unroll-threshold": (20_000, 300),
    "unroll-runtime": ("false", "true"),
    "prefer-predicate-over-epilogue": ("predicate-else-scalar-epilogue", "scalar-epilogue"),
}


@contextmanager
def vectorising() -> Iterator[None]:
    def choose(which: int) -> None:
        for name, values in LLVM_OPTIONS.items():
            llvm.set_option("itinerant", f"--{name}={values[which]}")

    choose(0)
    try:
        yield
    finally:
        choose(1)


def touching(builder: Any, access: Any, region: str) -> Any:
    """Mark a load or store as touching `region`, which overlaps no other."""
    add = builder.module.add_metadata
    node = add([region, add(["itinerant"]), WHOLE(0)])
    access.set_metadata("tbaa", add([node, node, WHOLE(0)]))
    return access


class _Distinct(ir.MDValue):
    """Metadata that stands for itself, which llvmlite has no way to write."""

    __hash__ = object.__hash__

    def __init__(self, module: Any) -> None:
        super().__init__(module, [], name=str(len(module.metadata)))

    def descr(self, buffer: list[str]) -> None:
        buffer.append("distinct ")
        super().descr(buffer)


@contextmanager
def independent_loop(builder: Any, start: Any, stop: Any, vectors: int) -> Iterator[Any]:
    """Emit a loop over indices, none of whose turns reads what another writes, `vectors` at a time."""
    before, module = builder.block, builder.module
    test, body = (builder.append_basic_block(name) for name in ("rows.test", "rows.body"))
    builder.branch(test)
    builder.position_at_end(test)
    index = builder.phi(WHOLE)
    index.add_incoming(start, before)
    inside = builder.icmp_signed("<", index, stop)
    builder.position_at_end(body)
    yield index
    index.add_incoming(builder.add(index, WHOLE(1), flags=["nsw"]), builder.block)
    accesses, loop = _Distinct(module), _Distinct(module)
    facts = (
        ["llvm.loop.parallel_accesses", accesses],
        ["llvm.loop.interleave.count", ir.IntType(32)(vectors)],
    )
    loop.operands = (loop, *map(module.add_metadata, facts))
    builder.branch(test).set_metadata("llvm.loop", loop)
    for instruction in body.instructions:
        if isinstance(instruction, ir.CallInstr):  # once inlined, its loads and stores inherit the mark
            instruction.set_metadata("llvm.access.group", accesses)
    after = builder.append_basic_block("rows.end")
    builder.position_at_end(test)
    builder.cbranch(inside, body, after)
    builder.position_at_end(after)
