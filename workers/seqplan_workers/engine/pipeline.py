"""A pipeline's settings."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, ValidationInfo, field_serializer, field_validator

from seqplan_workers.checking import checked_part
from seqplan_workers.classifiers import CLASSIFIERS
from seqplan_workers.classifiers.base import Classifier
from seqplan_workers.selections import SELECTIONS
from seqplan_workers.selections.base import Selection
from seqplan_workers.settings import Part, Settings
from seqplan_workers.transforms import TRANSFORMS
from seqplan_workers.transforms.base import Transform

PARTS: Mapping[str, Mapping[str, type[Part]]] = {
    "transform": TRANSFORMS,
    "selection": SELECTIONS,
    "classifier": CLASSIFIERS,
}


class PipelineSettings(Settings):
    """One transform, gene selection and classifier, fitted on training samples only."""

    transform: Transform = Field("none", validate_default=True)
    """How counts are made comparable between samples."""
    selection: Selection = Field("t-test", validate_default=True)
    """How genes are chosen for the classifier."""
    features: int = Field(10, ge=1, le=1_000_000)
    """How many genes are chosen."""
    classifier: Classifier = Field("lda", validate_default=True)
    """The rule that is learnt from the chosen genes."""
    tuning: Literal["none", "cv"] = "none"
    """With cv, the classifier's settings are chosen by cross-validation on the training samples."""
    folds: int = Field(10, ge=2, le=100)
    """Folds for that tuning; fewer are used if the smallest class has fewer samples."""
    class_weight: Literal["balanced", "none"] = "balanced"
    """With balanced, all classes count equally in fitting, however many samples each has."""

    @field_validator(*PARTS, mode="before")
    @classmethod
    def _build_part(cls, written: Any, info: ValidationInfo) -> Part:
        return checked_part(PARTS[str(info.field_name)], written, f"analysis.{info.field_name}")

    @field_serializer(*PARTS)
    def _name_and_settings(self, part: Part) -> dict[str, Any]:
        return {"name": part.name, **part.model_dump(mode="json", exclude_unset=True)}

    @property
    def balanced(self) -> bool:
        return self.class_weight == "balanced"

    @property
    def step_that_needs_counts(self) -> str | None:
        needs = {
            "classifier": self.classifier.needs_whole_counts,
            "transform": self.transform.needs_whole_counts,
            "selection": self.selection.needs_counts,
        }
        return next((step for step in needs if needs[step]), None)
