"""What this machine has to compute with."""

from dataclasses import dataclass

from headrace import _native


@dataclass(frozen=True)
class Cpu:
    """The host. `usable_threads` is the default of `threads`, and `memory` is in bytes."""

    model: str
    cores: int
    usable_threads: int
    memory: int
    vector_target: str


@dataclass(frozen=True)
class Gpu:
    """The device "gpu:`index`". If it cannot be used, `problem` says why and what to do."""

    index: int
    name: str
    capability: tuple[int, int]
    memory: int
    multiprocessors: int
    problem: str | None


@dataclass(frozen=True)
class Devices:
    """The CPU and the GPUs. If there are no GPUs, `problem` says why and what to do."""

    cpu: Cpu
    gpus: tuple[Gpu, ...]
    problem: str | None

    @property
    def has_gpu(self) -> bool:
        """Whether a GPU can be used."""
        return any(gpu.problem is None for gpu in self.gpus)

    def __repr__(self) -> str:
        cpu = self.cpu
        lines = [f"cpu: {cpu.model}, {cpu.usable_threads} threads, {cpu.vector_target}, {_size(cpu.memory)}"]
        for gpu in self.gpus:
            problem = f", cannot be used: {gpu.problem}" if gpu.problem else ""
            lines.append(f"gpu:{gpu.index}: {gpu.name}, {_size(gpu.memory)}{problem}")
        if self.problem:
            lines.append(f"no GPU: {self.problem}")
        return "\n".join(lines)


def _size(memory: int) -> str:
    return f"{memory / 2**30:.1f} GiB"


def devices() -> Devices:
    """Describe the CPU and each GPU. This starts CUDA on every GPU, to see whether it can be used.

    >>> import headrace
    >>> found = headrace.devices()
    >>> found.cpu.usable_threads > 0
    True
    >>> device = "gpu" if found.has_gpu else "cpu"
    """
    cpu, gpus, problem = _native.core.devices()
    return Devices(Cpu(**cpu), tuple(Gpu(**gpu) for gpu in gpus), problem)


def release_memory() -> int:
    """Free the working memory that is kept for later calls, and return how many bytes it was.

    Between calls, headrace keeps at most 256 MiB on the host. On GPUs it keeps as much, or a 64th of the free
    memory if that is more.

    >>> import headrace
    >>> freed = headrace.release_memory()
    >>> headrace.release_memory()
    0
    """
    return _native.release_memory()
