"""The base of everything that a spec configures."""

from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator


class Settings(BaseModel):
    """Immutable, hashable settings. A field's docstring is its help in the form and the manual."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_booleans_as_numbers(cls, value: Any, info: ValidationInfo) -> Any:
        if isinstance(value, bool) and cls.model_fields[str(info.field_name)].annotation != bool:  # noqa: E721
            raise ValueError("is not a yes-or-no setting")
        return value


class Part(Settings):
    """A data model or a step of a pipeline. The class docstring's first paragraph is its help."""

    name: ClassVar[str]  # as written in a spec
    title: ClassVar[str]  # as shown in figures and reports
    citation: ClassVar[str] = ""  # the method's source, for the report's references
    # Fields that are taken as written: a list in one is a single value, and keys keep their case.
    verbatim: ClassVar[frozenset[str]] = frozenset()

    @classmethod
    def choices(cls, field: str) -> list[str]:
        """The values that a field may take, where they depend on what is installed."""
        return []

    @property
    def own_title(self) -> str:
        """The title, unless a setting names this part better."""
        return self.title

    def flat(self, only_given: bool) -> dict[str, Any]:
        """The settings as tables and titles show them."""
        return self.model_dump(mode="json", exclude_unset=only_given)
