import pytest
import torch
from torch import nn

from vln_core.packed import PackedLinear


@pytest.mark.parametrize(("inputs", "outputs"), [(4864, 896), (6, 5)])
@torch.inference_mode()
def test_a_packed_layer_gives_the_plain_ones_numbers_as_its_input_changes_size(inputs, outputs):
    layer, gelu = nn.Linear(inputs, outputs), nn.GELU("tanh")
    packed = PackedLinear(layer, gelu)
    for size in (1, 52), (1, 131), (3, 1), (2, 40), (1, 52):
        x = torch.randn(*size, inputs)
        torch.testing.assert_close(packed(x), gelu(layer(x)), atol=1e-4, rtol=0)
