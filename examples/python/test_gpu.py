"""These need a GPU, PyTorch and CuPy, and fail without them."""

import cupy
import pytest
import tensor_kernels as kernels
import torch

BUSY_CYCLES = 200_000_000


@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("length", [0, 1, 1001, 5_000_003])
def test_saxpy_matches_pytorch(device, length):
    x, y = torch.randn(2, length + 4 - length % 4, device=device)[:, :length]
    expected = y + 0.3 * x
    kernels.saxpy(0.3, x, y)
    assert torch.equal(y, expected)


def test_transpose_matches_pytorch():
    source, target = torch.randn(300, 2000, device="cuda"), torch.zeros(1001, 333, device="cuda")
    kernels.transpose(source[:, 4:1005], target[:, :300])
    assert torch.equal(target[:, :300], source[:, 4:1005].T)
    assert not target[:, 300:].any()


def test_it_runs_in_order_on_pytorchs_current_stream():
    x, y, stream = torch.zeros(1000, device="cuda"), torch.zeros(1000, device="cuda"), torch.cuda.Stream()
    with torch.cuda.stream(stream):
        kernels.saxpy(2, x, y)
        torch.cuda.synchronize()
        torch.cuda._sleep(BUSY_CYCLES)
        x.fill_(3)
        kernels.saxpy(2, x, y)
        assert not stream.query()
        assert y.sum().item() == 6000


def test_it_runs_in_order_on_cupys_current_stream():
    x, y, stream = cupy.zeros(1000, "float32"), cupy.zeros(1000, "float32"), cupy.cuda.Stream(non_blocking=True)
    cupy.cuda.runtime.deviceSynchronize()
    with stream, torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
        kernels.saxpy(2, x, y)
        torch.cuda._sleep(BUSY_CYCLES)
        x.fill(3)
        kernels.saxpy(2, x, y)
        kernels.saxpy(1, x, torch.as_tensor(y, device="cuda"))
        assert y.sum().item() == 9000
        kernels.synchronize(y)


def test_pytorch_can_capture_it():
    x, y, stream = torch.ones(64, device="cuda"), torch.zeros(64, device="cuda"), torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        kernels.saxpy(1, x, y)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        kernels.saxpy(10, x, y)
    graph.replay()
    graph.replay()
    assert y.tolist() == [21] * 64


def test_a_wrong_tensor_is_named():
    y = torch.ones(8, device="cuda")
    for x, error, message in [
        (y.bfloat16(), TypeError, "`x` has the dtype bfloat16"),
        (cupy.zeros(8), TypeError, "`x` has the dtype float64"),
        (y.cpu(), ValueError, "`y` is on GPU 0 .*, but `x` is on the CPU"),
        (torch.ones(16, device="cuda")[::2], ValueError, "contiguous"),
        (torch.ones(9, device="cuda")[1:], ValueError, "multiple of 16"),
        (cupy.ones(9, "float32")[1:], ValueError, "multiple of 16"),
        (y.clone().requires_grad_(), ValueError, "requires a gradient"),
        (y, ValueError, "overlaps"),
    ]:
        with pytest.raises(error, match=message):
            kernels.saxpy(1, x, y)
    with torch.cuda.stream(torch.cuda.Stream()), pytest.raises(ValueError, match="stream 0x0"):
        kernels.saxpy(1, cupy.ones(8, "float32"), y)
    assert y.tolist() == [1] * 8
