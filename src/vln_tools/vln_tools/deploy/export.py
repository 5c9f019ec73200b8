"""`vln export`: ONNX with fixed shapes and the history as state, kept only if it agrees."""

import logging
import shutil
import warnings
from pathlib import Path
from typing import Any

import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor, nn

from lightvln_node.checkpoint import EXPORT, START, STEP, LightVLNCheckpoint
from lightvln_node.model import flat
from lightvln_node.model.network import LightVLN
from lightvln_node.model.tuned import set_precision
from lightvln_node.onnx_policy import HISTORY, INSTRUCTION, OnnxPolicy
from vln_core.checkpoint import CARD, TOKENIZER
from vln_core.errors import InputError
from vln_core.files import atomic
from vln_core.frames import Matrix
from vln_tools.deploy.agreement import Trial, compare
from vln_tools.output import Result, note

OPSET = 18  # JetPack 6's TensorRT reads it
HEADROOM = 2  # other pictures may give larger activations than the check's did


def run(trial: Trial, precision: str, out: Path) -> Result:
    """The trial's checkpoint says how many tokens an instruction is padded to."""
    checkpoint = trial.checkpoint
    expected, (largest, layer) = _reference(trial)
    if precision == "float16" and largest * HEADROOM > torch.finfo(torch.float16).max:
        raise InputError(
            f"{layer} reaches {largest:.0f}, too near float16's limit; use --precision float32"
        )
    note("exporting")
    with atomic(out) as draft:
        draft.mkdir()
        write(checkpoint.model(), getattr(torch, precision), draft)
        shutil.copyfile(checkpoint.folder / TOKENIZER, draft / TOKENIZER)
        card = checkpoint.card.model_copy(update={"model": checkpoint.config})
        for name, facts in (CARD, card), (EXPORT, trial.verification(precision)):
            (draft / name).write_text(facts.model_dump_json(indent=2) + "\n", encoding="utf-8")
        policy = OnnxPolicy(LightVLNCheckpoint(str(draft)), trial.device)
        result, text = compare(expected, trial.fly(policy, "onnx"))
        if not result["ok"]:
            raise InputError(f"the export does not agree with float32, and was not kept: {text}")
    result |= policy.provenance | {"largest_activation": largest, "out": str(out)}
    return result, f"on {policy.provenance['runtime']}, {text}\ncheckpoint:={out}"


@torch.no_grad()
def write(model: LightVLN, dtype: torch.dtype, folder: Path) -> None:
    set_precision(model, dtype)
    view, start, step = model.config.view, flat.Start(model).eval(), flat.Step(model).eval()
    tokens = torch.ones(1, model.config.max_tokens, dtype=torch.long)
    frame, words = (
        torch.zeros(1, view.height, view.width, 3, dtype=torch.uint8),
        (tokens, tokens > 0),
    )
    state = [*INSTRUCTION, *HISTORY]
    after = ["results", *(f"next_{name}" for name in HISTORY)]
    for talker in "torch.onnx", "onnx_ir", "onnxscript":
        logging.getLogger(talker).setLevel(logging.ERROR)
    for name, module, given, inputs, outputs in [
        (START, start, words, ["tokens", "present"], state),
        (STEP, step, (frame, tokens[:, 0], *start(*words)), ["frame", "taken", *state], after),
    ]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the exporter's, about its own internals
            program: Any = torch.onnx.export(
                module, given, input_names=inputs, output_names=outputs, opset_version=OPSET,
                dynamo=True, verbose=False,
            )  # fmt: skip
        ClearMetadataAndDocStringPass()(program.model)  # it holds this computer's paths
        program.save(folder / name, external_data=True)


def _reference(trial: Trial) -> tuple[Matrix, tuple[float, str]]:
    """Its probabilities, and its largest activation with the layer that has it.

    A CPU runs a float16 graph in float32, so running the export would not show an overflow.
    """
    model, largest = trial.checkpoint.model(), dict[nn.Module, float]()

    def watch(layer: nn.Module, inputs: tuple[Any, ...], output: Any) -> None:
        for each in *inputs, output:
            if isinstance(each, Tensor) and each.is_floating_point() and each.numel():
                largest[layer] = max(largest.get(layer, 0), *map(abs, map(float, each.aminmax())))

    policy, names = trial.reference(model), {m: name for name, m in model.named_modules()}
    for layer in names:
        layer.register_forward_hook(watch)
    expected = trial.fly(policy, "float32")
    return expected, max((size, names[layer]) for layer, size in largest.items())
