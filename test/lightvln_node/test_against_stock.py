"""Our modules and their exact savings give what transformers and torch give."""

import json

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from torch.testing import assert_close

from helpers import as_published, tiny_decoder, tiny_paper, tiny_tower
from lightvln_node.model.encoders import Tower
from lightvln_node.model.network import LightVLN
from lightvln_node.model.pretrained import load_decoder, load_tower
from lightvln_node.presets import PRESETS
from vln_core.checkpoint import download
from vln_core.runtime import uninitialised
from vln_tools.bench.stock import StockTokenizer, StockTower, stock_decoder, stock_tower
from vln_train.lightvln.train import fresh_model


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


def shaken(module):
    """Fresh biases and scales are zeros and ones, which would hide a mistake."""
    for parameter in module.parameters():
        parameter.add_(0.2 * torch.randn_like(parameter))
    return module.eval()


@pytest.mark.parametrize(
    "config",
    [
        tiny_tower("dinov2"),
        tiny_tower("dinov2", prefix=5),
        tiny_tower("siglip"),
        tiny_tower("siglip", patch=16, gelu="tanh"),
    ],
)
def test_towers(config, tmp_path):
    stock, ours = shaken(StockTower(config, (16, 16))), Tower(config, tiny_paper())
    load_tower(ours, config, as_published(stock.model, tmp_path))
    frames = torch.randint(256, (2, 224, 224, 3), dtype=torch.uint8)
    assert_close(ours(frames), stock(frames), atol=2e-4, rtol=1e-4)


@pytest.mark.parametrize("qkv_bias", [True, False])
def test_the_whole_step_is_the_papers_equations_written_out(qkv_bias):
    config = tiny_paper(decoder=tiny_decoder(qkv_bias=qkv_bias))
    model, decoder = shaken(LightVLN(config)), shaken(stock_decoder(config.decoder))
    load_decoder(model, decoder.state_dict())
    tokenizer, ours = shaken(StockTokenizer(16, 8)), model.memory.tokenizer
    attention, conditioning = tokenizer.attention, model.conditioning
    tokenizer.seed.copy_(ours.seed)
    attention.in_proj_weight.copy_(
        torch.cat([ours.query.weight, ours.key.weight, ours.value.weight])
    )
    attention.in_proj_bias.copy_(torch.cat([ours.query.bias, torch.randn(16), ours.value.bias]))
    attention.out_proj.load_state_dict(ours.out.state_dict())

    tokens = torch.tensor([[5, 9, 200, 0, 0]])
    instruction, history = model.read(tokens, tokens > 0), model.memory.empty(1)
    words, cache = decoder.embed_tokens(tokens[0, :3]), torch.empty(0, 16)
    for frame in torch.randint(256, (7, 1, 224, 224, 3), dtype=torch.uint8):
        _, output, history = model(frame, instruction, history)

        features = model.encoder(frame)
        patches = model.projector.last(model.projector.hidden(features)).view(16, 16, 16)
        memory = model.memory.projector.project(cache)
        summary = conditioning.temporal(torch.cat([torch.zeros(4 - len(memory), 16), memory]).T)[
            :, 0
        ]
        weights = (conditioning.key(words) @ conditioning.query(summary) / 4).softmax(0)
        selected = weights @ words if len(memory) else words.mean(0)
        query = model.aggregation.query(
            words.mean(0) + conditioning.gamma * (selected - words.mean(0))
        )
        blocks = [
            patches[r : r + 4, c : c + 2].flatten(0, 1)
            for r in range(0, 16, 4)
            for c in range(0, 16, 2)
        ]
        regions = torch.stack([(block @ query / 4).softmax(0) @ block for block in blocks])
        bos = decoder.embed_tokens.weight[1:2]
        sequence = torch.cat([bos, regions, words, model.memory.bos[None], memory, model.act[None]])
        hidden = decoder(inputs_embeds=sequence[None]).last_hidden_state[:, -1]
        cache = torch.cat([cache, tokenizer(features)])[-4:]

        assert_close(output.logits, model.head(hidden), atol=1e-4, rtol=1e-4)


def test_the_paper_preset_has_the_papers_size():
    def count(module):
        return sum(parameter.numel() for parameter in module.parameters())

    config = PRESETS["paper"]
    with torch.device("meta"), uninitialised():
        model = LightVLN(config)
        whole_towers = sum(count(stock_tower(tower, tower.layers + 1)) for tower in config.towers)
    assert config.features == 2176
    assert count(model) == pytest.approx(1.234e9, rel=1e-3)
    # The paper also counts the towers' last blocks and SigLIP's pooling head, which never run.
    assert count(model) - count(model.encoder) + whole_towers == pytest.approx(1.276e9, rel=2e-3)


def test_the_paper_preset_has_minivlas_language_model(samples):
    published = json.loads((samples / "minivla/config.json").read_text())["text_config"]
    with torch.device("meta"):
        ours = stock_decoder(PRESETS["paper"].decoder).config.to_dict()
    ours |= ours["rope_parameters"] | {"bos_token_id": PRESETS["paper"].decoder.bos}
    names = """hidden_size intermediate_size num_attention_heads num_hidden_layers vocab_size
        num_key_value_heads rms_norm_eps rope_theta model_type bos_token_id""".split()
    assert {name: ours[name] for name in names} == {name: published[name] for name in names}


def test_small_gives_what_its_real_pretrained_parts_give(photos):
    config = PRESETS["small"]
    model, tokenizer = fresh_model(config)
    frame = config.view.fit(np.asarray(Image.open(photos[0])))
    for ours, tower in zip(model.encoder, config.towers, strict=True):
        stock = transformers.AutoModel.from_pretrained(tower.pretrained)
        name = "preprocessor_config.json"
        processor = json.loads((download(tower.pretrained, name) / name).read_text())
        pixels = (frame / 255 - processor["image_mean"]) / processor["image_std"]
        pixels = torch.tensor(pixels).float().permute(2, 0, 1)[None]
        hidden = getattr(stock, "vision_model", stock)(
            pixels, output_hidden_states=True
        ).hidden_states
        ours.grid = ours.own_grid
        assert_close(
            ours(torch.tensor(frame[None])), hidden[-2][:, tower.prefix :], atol=5e-3, rtol=1e-3
        )

    stock = transformers.AutoModel.from_pretrained(config.decoder.pretrained, dtype=torch.float32)
    tokens = torch.tensor([tokenizer.encode("Fly towards the tall beige tower.").ids])
    hidden = model.decoder(model.embedding(tokens), torch.tensor([tokens.shape[1] - 1]))
    assert_close(hidden, stock(tokens).last_hidden_state[:, -1], atol=1e-3, rtol=1e-3)
