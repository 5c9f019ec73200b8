import json

import pytest

from vln_core.config import read_yaml
from vln_core.episode import write_episodes
from vln_core.errors import InputError
from vln_core.files import atomic
from vln_sim.routes import routes
from vln_train.datasets.dataset import Dataset


def test_a_failed_write_leaves_the_old_file_and_no_scraps(tmp_path):
    (tmp_path / "result").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic(tmp_path / "result") as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("result", "old")]


def test_a_write_that_cannot_be_made_names_the_users_path(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(IsADirectoryError) as raised, atomic(tmp_path / "folder") as draft:
        draft.write_text("a file")
    assert raised.value.filename == str(tmp_path / "folder")


@pytest.fixture
def file(tmp_path):
    write_episodes(tmp_path / "episodes.json", list(routes(range(1), 2)))
    return tmp_path / "episodes.json"


def test_episodes_come_back_even_when_resaved_on_windows(file):
    text = json.dumps(json.loads(file.read_text()), indent=4)
    file.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert Dataset(file).distinct() == list(routes(range(1), 2))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2, "later": 0', "version=2"),
        ("town-0/1", "town-0/0", "2 episodes have the id 'town-0/0'"),
        ('"goal"', '"gaol"', "episodes.0.g"),
        ("]}\n", "", "Invalid JSON"),
    ],
)
def test_a_bad_episodes_file_names_its_fault(file, old, new, message):
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        Dataset(file).distinct()


def test_yaml_is_read_as_people_type_it(tmp_path):
    (tmp_path / "a").write_text("rate: 1e-4\ntown: 010\ncamera: no\n")
    assert read_yaml(tmp_path / "a") == {"rate": 1e-4, "town": 10, "camera": "no"}
    (tmp_path / "a").write_text("town: 1\ntown: 2\n")
    with pytest.raises(InputError, match="line 2: found duplicate key"):
        read_yaml(tmp_path / "a")
