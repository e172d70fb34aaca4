"""Validated records, and the documents that are stored as files."""

import json
from collections.abc import Mapping
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict

from tcc_core import workspace
from tcc_core.errors import NewerFormatError

FORMAT_VERSION = 3
Values = dict[str, Any]


class Record(BaseModel):
    """Validated, unchanging data."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    def but(self, **changes: object) -> Self:
        """A copy with these fields changed, validated as a new record is."""
        if unknown := changes.keys() - type(self).model_fields.keys():
            raise TypeError(f"{type(self).__name__} has no field {min(unknown)}")
        return self.model_validate({name: getattr(self, name) for name in type(self).model_fields} | changes)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """pydantic's own takes any value, and keeps cached properties that the change has outdated."""
        return super().model_copy(deep=deep).but(**update or {})


class Document(Record):
    """A record that is the top of a stored file."""

    format_version: int = FORMAT_VERSION

    @classmethod
    def from_format_1(cls, values: Values) -> Values:
        """The values of a format 1 file, as format 2 has them."""
        return values

    @classmethod
    def from_format_2(cls, values: Values) -> Values:
        """The values of a format 2 file, as format 3 has them."""
        return values

    def encode(self) -> bytes:
        return self.model_dump_json().encode()


D = TypeVar("D", bound=Document)


def parse(kind: type[D], text: str | bytes, what: str) -> D:
    """Read a stored document. An older one is migrated in memory, and its file stays as it is."""
    with workspace.reading(what):
        values = json.loads(text)
        version = values["format_version"]
        if version > FORMAT_VERSION:
            raise NewerFormatError(
                f"{what} has format version {version}, and this release reads up to "
                f"version {FORMAT_VERSION}: upgrade the workbench to open it."
            )
        if version == 1:
            values = kind.from_format_1(values)
        if version <= 2:
            values = kind.from_format_2(values)
        return kind.model_validate(values | {"format_version": FORMAT_VERSION})
