"""Times PyTorch. Each line of input is an operation, a type and sizes, and is answered in microseconds."""

import statistics
import sys
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

SAMPLES = 5
SAMPLE_US = 4000
TYPES = {
    "u8": torch.uint8,
    "u32": torch.int32,
    "i32": torch.int32,
    "u64": torch.int64,
    "f32": torch.float32,
    "f64": torch.float64,
    "bf16": torch.bfloat16,
}

Work = Callable[[], object]


def random(dtype: torch.dtype, *sizes: int) -> Tensor:
    if dtype.is_floating_point:
        return torch.empty(sizes, dtype=dtype, device="cuda").uniform_(-1, 1)
    return torch.empty(sizes, dtype=dtype, device="cuda").random_(torch.iinfo(dtype).min, None)


def both(function: Callable[..., object], *tensors: Tensor) -> list[Work]:
    compiled = torch.compile(function, dynamic=False)
    return [lambda: function(*tensors), lambda: compiled(*tensors)]


def step(old: Tensor, new: Tensor) -> None:
    new[1:-1, 1:-1] = 0.2 * (old[1:-1, 1:-1] + old[:-2, 1:-1] + old[2:, 1:-1] + old[1:-1, :-2] + old[1:-1, 2:])


def stepping(function: Callable[[Tensor, Tensor], object], grids: list[Tensor], steps: int) -> Work:
    return lambda: [function(grids[i % 2], grids[1 - i % 2]) for i in range(steps)]


def forms(operation: str, dtype: torch.dtype, sizes: list[int]) -> list[Work]:
    """torch.compile calls the eager kernel for those that have only one form here."""
    x = random(dtype, *sizes[:2])
    match operation:
        case "sum":
            return both(lambda x: x.sum(), x)
        case "scan":
            return both(lambda x: x.cumsum(0, dtype=dtype), x)
        case "select":
            return [lambda: x[x > 0]]
        case "histogram":
            values = torch.randint(sizes[2], sizes[:1], dtype=dtype, device="cuda")
            if dtype == torch.uint8:
                return [lambda: torch.bincount(values, minlength=sizes[2])]
            return [lambda: torch.histc(values, sizes[2], 0, sizes[2])]
        case "sort":
            return [lambda: x.sort()]
        case "top_k":
            return [lambda: x.topk(sizes[2])]
        case "top_k_ascending":
            rising = x.sort().values
            return [lambda: rising.topk(sizes[2])]
        case "transpose":
            return both(lambda x: x.t().contiguous(), x)
        case "softmax":
            return both(lambda x: x.softmax(1), x)
        case "layer_norm":
            scale, shift = random(dtype, sizes[1]), random(dtype, sizes[1])
            return both(lambda x, scale, shift: functional.layer_norm(x, scale.shape, scale, shift), x, scale, shift)
        case "matmul":
            a, b = random(dtype, *sizes), random(dtype, *sizes)
            return both(lambda a, b: a @ b, a, b) if len(sizes) == 3 else [lambda: a @ b]
        case "stencil":
            grids = [x, x.clone()]
            return [stepping(function, grids, sizes[2]) for function in (step, torch.compile(step, dynamic=False))]
    raise ValueError(operation)


def attention(request: str) -> list[Work]:
    """Checks the result in the directory. Each back end gets its inputs in its usual order, with batches outermost."""
    *numbers, directory = request.rstrip("\n").split(" ", 3)
    length, head, is_causal = (int(number) for number in numbers)

    def read(name: str) -> Tensor:
        with open(f"{directory}/{name}", "rb") as file:
            values = torch.frombuffer(bytearray(file.read()), dtype=torch.bfloat16).cuda()
        return values.view(length, -1, 2048 // head, head).transpose(0, 1).contiguous().transpose(1, 2)

    q, k, v, ours = (read(name) for name in ("q", "k", "v", "out"))

    def attend(backend: SDPBackend) -> Tensor:
        with sdpa_kernel(backend):
            return functional.scaled_dot_product_attention(q, k, v, is_causal=bool(is_causal))

    theirs = attend(SDPBackend.FLASH_ATTENTION).float()
    errors = (ours.float() - theirs).norm(dim=-1) / theirs.norm(dim=-1)
    if not errors.max() < 0.02:
        raise ValueError(f"a row of attention is off by {errors.max()} of its length")
    return [partial(attend, backend) for backend in (SDPBackend.FLASH_ATTENTION, SDPBackend.CUDNN_ATTENTION)]


def clock(work: Work) -> float:
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    work()
    end.record()
    end.synchronize()
    return 1000 * float(start.elapsed_time(end))


def measure(work: Work, can_capture: bool) -> float:
    """In a graph where possible, which leaves Python's own time out."""
    work()
    runs = min(50, int(SAMPLE_US / clock(work)) + 1)

    def sample() -> None:
        for _ in range(runs):
            work()

    graph = torch.cuda.CUDAGraph()
    if can_capture:
        with torch.cuda.graph(graph):
            sample()
    return statistics.median(clock(graph.replay if can_capture else sample) for _ in range(SAMPLES)) / runs


for line in sys.stdin:
    name, request = line.split(" ", 1)
    if name == "attention":
        works = attention(request)
    else:
        type_name, *numbers = request.split()
        works = forms(name, TYPES[type_name], [int(number) for number in numbers])
    print(*(measure(work, name not in ("select", "histogram")) for work in works), flush=True)
    del works
    torch.compiler.reset()
    torch.cuda.empty_cache()
