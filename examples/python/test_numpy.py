"""NumPy's arrays run on the CPU device, so these need no GPU."""

import numpy as np
import pytest
import tensor_kernels as kernels


def random(*shape):
    return np.random.default_rng(sum(shape)).standard_normal(shape, dtype=np.float32)


@pytest.mark.parametrize("shape", [(0,), (), (1,), (1001,), (7, 5, 3)])
def test_saxpy_writes_in_place(shape):
    x, y = np.asarray(random(*shape)), np.asarray(random(*shape) * 3)
    expected = y + np.float32(0.5) * x
    kernels.saxpy(0.5, x, y)
    kernels.synchronize(y)
    np.testing.assert_array_equal(y, expected)


@pytest.mark.parametrize("shape", [(0, 3), (1, 1), (1, 40), (40, 1), (70, 33)])
def test_transpose_leaves_the_gaps_alone(shape):
    rows, cols = shape
    source, target = random(rows, cols + 3), np.zeros((cols, rows + 5), np.float32)
    kernels.transpose(source[:, :cols], target[:, :rows])
    np.testing.assert_array_equal(target[:, :rows], source[:, :cols].T)
    assert not target[:, rows:].any()


def test_an_input_may_be_read_only():
    x, y = random(8), np.zeros(8, np.float32)
    x.flags.writeable = False
    kernels.saxpy(1, x, y)
    np.testing.assert_array_equal(y, x)
    with pytest.raises(ValueError, match="`y` is read-only"):
        kernels.saxpy(1, y, x)


class Elsewhere:
    def __dlpack_device__(self):
        return (10, 0)

    def __dlpack__(self, **_):
        raise AssertionError("it was exported")


@pytest.mark.parametrize(
    ("x", "error", "message"),
    [
        (np.zeros(8), TypeError, "`x` has the dtype float64, but must have float32"),
        (np.zeros(8, np.int32), TypeError, "`x` has the dtype int32"),
        ([0.0] * 8, TypeError, "`x` is a list"),
        (random(16)[::2], ValueError, r"`x` has the strides \[2\], but must be contiguous"),
        (random(8)[::-1], ValueError, r"`x` has the strides \[-1\]"),
        (np.broadcast_to(random(1), 8), ValueError, r"`x` has the strides \[0\]"),
        (random(9)[1:], ValueError, "`x` is refused.*not a multiple of 16 bytes"),
        (random(9), ValueError, r"`y` has the shape \[8\], but must have \[9\]"),
        (Elsewhere(), ValueError, "`x` is on a device of DLPack's type 10"),
    ],
)
def test_a_wrong_array_is_named_and_nothing_is_written(x, error, message):
    y = np.ones(8, np.float32)
    with pytest.raises(error, match=message):
        kernels.saxpy(1, x, y)
    assert (y == 1).all()


def test_an_output_cannot_overlap_an_input():
    both = random(12)
    with pytest.raises(ValueError, match="overlaps"):
        kernels.saxpy(1, both[:8], both[4:])


def test_a_matrix_needs_two_dimensions_and_whole_rows():
    with pytest.raises(ValueError, match="two dimensions"):
        kernels.transpose(random(4), random(4, 1))
    with pytest.raises(ValueError, match="its rows must be contiguous"):
        kernels.transpose(random(4, 8).T, random(4, 8))
    with pytest.raises(ValueError, match=r"must have \[8, 4\]"):
        kernels.transpose(random(4, 8), random(4, 8))
