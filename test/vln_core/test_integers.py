import os
import subprocess
import sys
from itertools import islice

import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from helpers import needs_avx2
from lightvln_node.model.decoder import GatedSiLU
from vln_core.integers.attention import attend
from vln_core.integers.layers import IntegerLinear
from vln_core.integers.sharing import claimed, shares_of
from vln_core.integers.tile import VNNI

pytestmark = needs_avx2
SIZES = st.integers(1, 70)


def layer_of(weight):
    layer = nn.Linear(weight.shape[1], len(weight), bias=False).requires_grad_(False)
    layer.weight.copy_(weight)
    return layer


def in_bits(layer, bits):
    return IntegerLinear(layer, sizes=torch.ones(layer.in_features) if bits == 8 else None)


@pytest.mark.parametrize(("bits", "error"), [(16, 2e-4), (8, 2e-2 if VNNI else 1e-2)])
@given(SIZES, SIZES, SIZES)
def test_any_shape_and_any_size_of_token_is_off_by_rounding_alone(
    bits, error, tokens, inputs, outputs
):
    layer = nn.Linear(inputs, outputs).requires_grad_(False)
    x = torch.randn(2, tokens, inputs) * torch.logspace(-2, 6, tokens)[:, None]
    most = x.norm(dim=-1, keepdim=True) * layer.weight.norm(dim=-1)
    assert ((in_bits(layer, bits)(x) - layer(x)).abs() <= error * most + 1e-7).all()


@pytest.mark.parametrize("width", [4, 16, 8704])
@pytest.mark.parametrize(("bits", "error"), [(16, 3e-3), (8, 1e-2)])
def test_the_largest_possible_products_do_not_overflow(width, bits, error):
    even = torch.ones(width)
    rows = torch.stack([even, -even, torch.randn(width), *torch.eye(width)[[0, width // 2]]])
    rows /= rows.norm(dim=1, keepdim=True)
    torch.testing.assert_close(
        in_bits(layer_of(rows), bits)(rows), rows @ rows.T, atol=error, rtol=0
    )


@pytest.mark.parametrize("activation", [nn.GELU(), nn.GELU("tanh"), GatedSiLU()])
def test_an_activation_before_it_is_torchs(activation):
    x = torch.cat([torch.linspace(-30, 30, 6001), torch.tensor([-1e4, 1e4])])[:, None]
    x = torch.cat([x, torch.full_like(x, -2)], dim=1) if isinstance(activation, GatedSiLU) else x
    ours = IntegerLinear(layer_of(torch.ones(1, 1)), activation)(x)
    torch.testing.assert_close(ours, activation(x), atol=4e-5, rtol=1e-5)


@pytest.mark.parametrize("kind", [nn.LayerNorm, nn.RMSNorm])
def test_a_norm_before_it_is_torchs(kind):
    norm, x = kind(37, 1e-2).requires_grad_(False), 0.1 * torch.randn(5, 37) + 0.3
    for parameter in norm.parameters():
        parameter.normal_()
    ours = IntegerLinear(layer_of(torch.eye(37)), norm)(x)
    torch.testing.assert_close(ours, norm(x), atol=3e-4, rtol=0)


@given(SIZES, SIZES, st.integers(1, 3), st.booleans())
def test_attention_is_torchs(tokens, width, sharing, causal):
    q, (k, v) = 3 * torch.randn(2, 2 * sharing, tokens, width), torch.randn(2, 2, 2, tokens, width)
    expected = F.scaled_dot_product_attention(q, k, v, is_causal=causal, enable_gqa=True)
    torch.testing.assert_close(attend(q, k, v, causal), expected, atol=2e-4, rtol=0)


def test_a_token_that_is_not_finite_stays_so_and_spoils_no_other():
    x = torch.tensor([[0, 0], [torch.nan, 1], [1, torch.inf], [3, 4]])
    nothing, *broken, seven = IntegerLinear(layer_of(torch.ones(1, 2)))(x)[:, 0]
    assert (nothing, seven) == (0, pytest.approx(7, abs=1e-3))
    assert not any(each.isfinite() for each in broken)


def test_it_leaves_torch_its_number_of_threads():
    code = """
import numba, torch
from vln_core.integers.layers import IntegerLinear
torch.set_num_threads(1)
IntegerLinear(torch.nn.Linear(4, 4))(torch.ones(1, 4))
assert torch.get_num_threads() == numba.get_num_threads() == 1
"""
    subprocess.run(
        [sys.executable, "-c", code], check=True, env=os.environ | {"NUMBA_NUM_THREADS": "3"}
    )


@given(st.integers(0, 40), st.integers(1, 9))
def test_every_task_is_claimed_once_however_unevenly_the_threads_work(tasks, threads):
    shares = shares_of(tasks, threads)
    workers = [claimed(shares, thread) for thread in range(threads)]
    done = [task for pace, each in enumerate(workers) for task in islice(each, pace)]
    assert sorted(done + list(workers[0])) == list(range(tasks))
