"""What an episodes file keeps of a user's own site."""

from typing import Annotated

from pydantic import Field, StringConstraints

from vln_core.config import Config

Name = Annotated[str, StringConstraints(min_length=1, max_length=80)]


class Place(Config):
    """A landmark that a user has named."""

    name: Name
    x: float
    y: float
    radius: float = Field(default=0.0, ge=0, le=100)
    """Metres from there to its edge. 0 has it measured."""
    region: str = Field(default="", max_length=80)
    also: tuple[Name, ...] = Field(default=(), max_length=20)
    """Its other names."""


class SiteName(Config):
    folder: str = Field(pattern=r"^[^\x00]*$")
    """In a file, relative to that file."""
    mesh: str
    """Its SHA-256, since a site that is imported again may lie differently."""
    landmarks: tuple[Place, ...] = ()
