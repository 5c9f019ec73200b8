"""The manual names only what exists: its links, commands, options, modules and tests."""

import re
import shlex
from importlib.util import find_spec
from pathlib import Path

import pytest
from typer.main import get_command

from aeroduo.graph import Dual
from lightvln_node.graph import Hil
from vln_ros.launch_files import parse_arguments, system_of
from vln_tools.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.fixture(autouse=True)
def example_files(in_scratch_folder):
    for text in blocks(ROOT / "docs/aircraft.md", "yaml"):
        Path(text.split()[1]).write_text(text)


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@each_page
def test_commands_and_launch_arguments_are_valid(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").replace("ros2 launch", "vln launch")
    for line in re.findall(r"(?<![\w-])vln (?!launch psdk)(.*)", lines):
        command, words = get_command(app), shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        given = command.make_context("vln", words).params
        if command.name == "launch":
            system = system_of(given["package"], given["file"])
            system.from_arguments(parse_arguments(given["arguments"] or []))


@pytest.mark.parametrize(
    ("system", "given"),
    [(Hil, {"config": "site.yaml", "checkpoint": "nano"}), (Dual, {"config": "pair.yaml"})],
)
def test_the_aircrafts_examples_can_be_enabled(system, given):
    limits = system.from_arguments(given).nodes()[-1].settings.limits
    assert (limits.aircraft, limits.barred, len(limits.fence)) == (True, "", 8)


def test_the_papers_table_names_real_modules_and_tests():
    tests = "".join(path.read_text() for path in ROOT.glob("test/*/test_*.py"))
    for name in re.findall(r"`([\w.]+)`", (ROOT / "docs/papers.md").read_text()):
        assert f"def {name}" in tests if name.startswith("test_") else find_spec(name), name
