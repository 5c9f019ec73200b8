"""Words that `nano` was not trained on."""

from random import Random

import pytest
import torch

from lightvln_node.checkpoint import LightVLNCheckpoint
from vln_core import language
from vln_core.errors import InputError
from vln_sim import free_phrases, free_wording, wording
from vln_sim.town import town
from vln_train.lightvln.vocabulary import widened

NANO = LightVLNCheckpoint("nano")


def read(text):
    return [NANO.tokenizer.id_to_token(token) for token in NANO.encode(text).ids]


def test_a_synonym_and_a_slip_of_the_fingers_are_read_as_known_words():
    assert NANO.tokenizer.token_to_id("castles") is None
    assert read("Fly to the purpel castles") == ["fly", "to", "the", "purple", "castle"]


def test_no_word_is_read_as_its_opposite():
    for word, opposite in {"downward": "up", "descends": "ascend", "lowering": "ris"}.items():
        assert not read(f"{word} to the dome")[0].startswith(opposite)


def test_an_aside_passes_but_a_place_that_it_cannot_know_is_refused():
    assert read("the red dome, for my thesis")[-1] == language.UNKNOWN
    with pytest.raises(InputError, match="does not know 'zeppelin'"):
        read("fly to the zeppelin")
    with pytest.raises(InputError, match="does not know"):
        read("лети к красной башне")


def test_new_words_leave_the_old_ones_as_they_were():
    model = NANO.model()
    before = model.embedding.weight.detach().clone()
    tokenizer = widened(model, NANO.tokenizer, ["red"], ["gasholder"])
    assert tokenizer.get_vocab() == NANO.tokenizer.get_vocab() | {"gasholder": len(before)}
    assert torch.equal(model.embedding.weight[:-1], before)
    assert model.config.encode(tokenizer, "the gasholder, zeppelin").ids[1] == len(before)


def test_free_wording_marks_each_landmark_and_keeps_to_its_vocabulary():
    random, landmarks = Random(0), town(0).landmarks
    known = {*free_wording.vocabulary(), *wording.vocabulary(), free_phrases.OTHER}
    for _ in range(300):
        stages = [
            wording.Stage(each, random.randint(-6, 6), random.choice([0, 6, -12]), False)
            for each in random.sample(landmarks, random.randint(1, 3))
        ]
        text, spans = free_wording.describe(stages, random)
        assert set(language.words(text)) <= known
        for stage, span in zip(stages, spans, strict=True):
            kinds = (
                table[stage.landmark.kind] for table in (free_phrases.KINDS, wording.KIND_WORDS)
            )
            assert set(language.words(text[slice(*span)])) & set(wording.words_in(list(kinds)))
