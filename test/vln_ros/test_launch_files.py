import pytest

from vln_core.config import read_yaml
from vln_core.resources import share
from vln_ros.launch_files import system_of


@pytest.mark.parametrize(("package", "name"), [("lightvln_node", "hil"), ("aeroduo", "dual")])
def test_every_argument_has_help_and_stands_at_its_default_in_the_example(package, name):
    system = system_of(package, f"{name}.launch.py")
    assert all(field.description for field in system.model_fields.values())
    example = read_yaml(share(package) / f"config/{name}.yaml")
    assert example == system().model_dump(exclude={"config", "instruction"})
