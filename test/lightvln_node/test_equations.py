"""Each of the paper's equations, against values worked out by hand."""

import math

import pytest
import torch
from torch import tensor

from helpers import tiny_decoder, tiny_paper
from lightvln_node.model.aggregation import Aggregation, Conditioning, Instruction, by_region, pool
from lightvln_node.model.memory import History, HistoryTokenizer, Memory
from lightvln_node.model.network import LightVLN
from lightvln_node.presets import Additions

LN3 = math.log(3)
TWO_WIDE = tiny_paper(decoder=tiny_decoder(width=2, heads=1, kv_heads=1), history=2)


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


def as_identity(*layers):
    for layer in layers:
        layer.weight.copy_(torch.eye(*layer.weight.shape))
        if layer.bias is not None:
            layer.bias.zero_()


def close(actual, expected):
    torch.testing.assert_close(actual, tensor(expected, dtype=actual.dtype), atol=1e-4, rtol=0)


def history_of(tokens, actions):
    return History(tensor([tokens]), tensor([actions]), torch.zeros(1, 2, 0))


def test_1_each_head_pools_the_patches_with_its_own_part_of_the_query():
    tokenizer = HistoryTokenizer(width=2, heads=2)
    as_identity(tokenizer.query, tokenizer.key, tokenizer.value, tokenizer.out)
    tokenizer.seed.copy_(tensor([LN3, 0]))
    # Head one weighs the patches 3 : 1, and head two 1 : 1.
    close(tokenizer(tensor([[[1.0, 2], [0, 6]]])), [[0.75, 4]])


def test_1_a_history_token_is_the_normalised_projection():
    memory = Memory(tiny_paper(decoder=tiny_decoder(width=4, heads=1, kv_heads=1)))
    as_identity(memory.projector.project[0])
    summary = tensor([1.0, 3, 5, 7] + [99] * 12)[None, None]
    tokens, _, _ = memory.projector(summary, tensor([[0]]), memory.empty(1).state)
    close(tokens[0, 0], [value / 5**0.5 for value in (-3, -1, 1, 3)])


def test_the_fifo_keeps_the_newest_frames_oldest_first():
    memory = Memory(tiny_paper(history=3))
    history, tokens = memory.empty(1), []
    for step in range(5):
        assert history.valid.tolist() == [([False] * 3 + [True] * step)[-3:]]
        features = torch.randn(1, 256, 16)
        tokens.append(memory.projector.project(memory.tokenizer(features)))
        history = memory.append(history, features, tensor([step]))
    torch.testing.assert_close(history.tokens[0], torch.cat(tokens[2:]))


@pytest.fixture
def conditioning():
    """Its temporal MLP is gelu(oldest + 10 × newest)."""
    module = Conditioning(TWO_WIDE)
    as_identity(module.query, module.key, module.temporal[0], module.temporal[2])
    module.temporal[0].weight[0] = tensor([1.0, 10])
    return module


WORDS = tensor([[[1.0, 0], [0, 1], [50, 50]]])
INSTRUCTION = Instruction(WORDS, tensor([[True, True, False]]), tensor([[0.5, 0.5]]), WORDS)


def test_2_one_mlp_runs_along_time_in_each_channel_with_padding_on_the_left(conditioning):
    assert [tuple(conditioning.temporal[n].weight.shape) for n in (0, 2)] == [(32, 2), (1, 32)]
    _, summary, _ = conditioning(INSTRUCTION, history_of([[0, 0], [0.1, -0.1]], [-1, 0]))
    close(summary, [[0.84134, -0.15866]])  # gelu(1) and gelu(-1)
    _, summary, _ = conditioning(INSTRUCTION, history_of([[6, 2], [0.1, 0]], [0, 0]))
    close(summary, [[7, 1.9545]])


@pytest.mark.parametrize(
    ("gamma", "refined"), [(1, [0.75, 0.25]), (0.4, [0.6, 0.4]), (0, [0.5, 0.5])]
)
def test_3_and_4_history_selects_words_and_gamma_mixes_them_in(conditioning, gamma, refined):
    assert conditioning.gamma == 0
    conditioning.gamma.fill_(gamma)
    conditioning.query.weight.mul_(LN3 * 2**0.5 / 10)
    # h = (10, 0), so the scaled scores are ln 3 and 0, and the padding gets nothing.
    close(conditioning(INSTRUCTION, history_of([[0, 0], [1.0, 0]], [-1, 0]))[0], [refined])


def test_3_without_history_the_selection_is_the_mean(conditioning):
    conditioning.gamma.fill_(1)
    conditioning.temporal[2].bias.fill_(3)
    conditioning.query.weight[1] = 0
    close(conditioning(INSTRUCTION, history_of([[0.0, 0], [0, 0]], [-1, -1]))[0], [[0.5, 0.5]])


def test_the_global_instruction_is_the_mean_of_the_valid_words():
    model = LightVLN(TWO_WIDE)
    model.embedding.weight[:3] = tensor([[50.0, 50], [1, 2], [3, 8]])
    close(model.read(tensor([[1, 2, 0]]), tensor([[True, True, False]])).mean, [[2, 5]])


def test_5_there_are_32_regions_of_4_by_2_patches():
    regions = by_region(torch.arange(256)[None], TWO_WIDE)[0]
    assert regions.shape == (32, 8)
    assert regions[0].tolist() == [0, 1, 16, 17, 32, 33, 48, 49]
    assert regions[9].tolist() == [66, 67, 82, 83, 98, 99, 114, 115]


def test_5_each_region_is_its_patches_under_a_softmax_of_their_own():
    aggregation, last = Aggregation(TWO_WIDE), torch.nn.Linear(2, 2)
    as_identity(aggregation.query, last)
    patches = tensor([0.0, 10]).repeat(1, 256, 1)
    patches[0, 17] = tensor([1.0, 0])
    patches, scores = aggregation(patches, tensor([[LN3 * 2**0.5, 0]]), last)
    # That patch weighs 3, and the other seven in its region 1 each.
    close(pool(patches, scores, TWO_WIDE)[0], [[0.3, 7]] + [[0, 10]] * 31)


def test_6_the_sequence_holds_only_valid_tokens_in_the_papers_order():
    model = LightVLN(TWO_WIDE)
    model.embedding.weight[1], model.memory.bos[:] = -1, -2
    regions = torch.arange(100.0, 132)[None, :, None].expand(1, 32, 2)
    parts = regions, INSTRUCTION, history_of([[0, 0], [7.0, 7]], [-1, 0]), tensor([[-3.0, -3]])
    sequence, last = model.sequence(*parts)
    assert sequence[0, : last + 1, 0].tolist() == [-1, *range(100, 132), 1, 0, -2, 7, -3]
    model.config = TWO_WIDE.model_copy(update={"memory": False})
    sequence, last = model.sequence(*parts)
    assert sequence[0, : last + 1, 0].tolist() == [-1, *range(100, 132), 1, 0, -3]


def test_the_action_head_has_layer_norm_and_one_hidden_layer():
    head = LightVLN(TWO_WIDE).head
    as_identity(head[1], head[3])
    close(head(tensor([5.0, 1])), [0.84134, -0.15866, 0, 0, 0, 0, 0, 0])


@pytest.mark.parametrize(
    ("actions", "forbidden"),
    [
        ([7, 2, 3, 2], [3]),
        ([-1, 5, 4, 5], [4]),
        ([2, 2, 3, 3], []),
        ([-1, -1, 3, 2], []),
        ([1, 7, 1, 7], []),
    ],
)
def test_the_dither_guard_forbids_only_a_fourth_alternation(actions, forbidden):
    history = History(None, tensor([actions]), None)
    guarded = LightVLN(tiny_paper(additions=Additions(dither_guard=True)))
    assert (
        guarded.allowed(torch.zeros(1, 8), history)[0].isinf().nonzero().flatten().tolist()
        == forbidden
    )
    assert LightVLN(tiny_paper()).allowed(torch.zeros(1, 8), history).isfinite().all()
