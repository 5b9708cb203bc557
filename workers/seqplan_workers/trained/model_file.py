"""The model file: a fitted pipeline as plain data. It holds no code, and nothing of one sample."""

import hashlib
import json
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, ValidationError, model_validator

from seqplan_workers.dataset import MOST_CLASSES
from seqplan_workers.errors import Problem, SpecError
from seqplan_workers.metrics import metrics_for
from seqplan_workers.settings import Settings
from seqplan_workers.trained.likeness import Profile
from seqplan_workers.trained.normalisation import Normalisation
from seqplan_workers.trained.size_limit import check_size

FORMAT = "seqplan-model"
VERSION = 1

_WAY_OUT = "Use the file as it was written, or fit the model again."

Share = Annotated[float, Field(ge=0, le=1)]


class Range(Settings):
    """A value with its 95% interval. What cannot be known is null."""

    value: float | None
    low: float | None
    high: float | None


class ExpectedScore(Range):
    """What to expect on new samples like the training ones, when each gets its likeliest class."""

    metric: str = Field(max_length=100)
    best_of: PositiveInt
    """How many pipelines the model was chosen from."""
    uncorrected: float | None
    """Its mean over the splits, which that choice flatters. Null if `value` is not corrected."""
    chance_p: Share | None
    """The p-value of the test that the classes differ by more than chance."""


class Threshold(Settings):
    """With two classes, a sample is called the second when its probability is above `value`."""

    value: Share
    wanted: dict[Literal["sensitivity", "specificity"], Share]
    """What it was placed for. Without either it is one half."""
    sensitivity: Range | None
    specificity: Range | None
    """Of the training samples at this threshold, when they were held out."""


class Origin(Settings):
    """The job that chose the pipeline."""

    job: str = Field(max_length=100)
    pipeline: int = Field(ge=0)
    title: str
    settings: dict[str, Any]
    tuned: str
    """The settings that tuning chose, if it was asked for."""
    seqplan: str
    """The release that wrote the file."""


class ModelFacts(Settings):
    """All of a model but its numbers for each gene."""

    name: str
    classes: list[str] = Field(min_length=2, max_length=MOST_CLASSES)
    """With two, the positive class is the second."""
    training_samples: list[PositiveInt]
    priors: list[Annotated[float, Field(gt=0, lt=1)]]
    """How common the probabilities take each class to be."""
    estimate: ExpectedScore
    threshold: Threshold | None
    """Null for more than two classes, where the likeliest is called."""
    origin: Origin


class Calibration(Settings):
    """The probabilities are the softmax of `scores @ slopes + shifts`."""

    slopes: list[list[float]]
    shifts: list[float]


class ModelFile(ModelFacts):
    """The scores are `values @ weights + intercepts`: one for each class but the first.

    A pipeline that cannot be written so has no weights, and predicts from its job.
    """

    genes: list[str] = Field(min_length=1)
    """Those that the classifier uses, the most influential first."""
    influence: list[NonNegativeFloat]
    """How far each moves the scores, as a share of the whole."""
    weights: list[list[float]] | None
    intercepts: list[float] | None
    calibration: Calibration | None
    normalisation: Normalisation
    profile: Profile

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        classes, genes, known = len(self.classes), len(self.genes), self.normalisation.genes
        fits = {
            "classes": len(set(self.classes))
            == len(self.training_samples)
            == len(self.priors)
            == classes,
            "estimate": self.estimate.metric in metrics_for(classes),
            "threshold": (self.threshold is not None) == (classes == 2),
            "genes": len(set(self.genes).intersection(known)) == genes == len(self.influence),
            "profile": _has_shape([*self.profile.means, self.profile.sds], classes + 1, len(known)),
        }
        if self.weights is not None:
            calibration = self.calibration or Calibration(slopes=[], shifts=[])
            fits |= {
                "weights": _has_shape([*self.weights, self.intercepts], genes + 1, classes - 1),
                "calibration": _has_shape(
                    [*calibration.slopes, calibration.shifts], classes, classes
                ),
                "normalisation": self.normalisation.method is not None,
            }
        if misfits := [part for part in fits if not fits[part]]:
            raise ValueError(f"{misfits[0]}: does not fit the rest of the model")
        return self

    @property
    def facts(self) -> ModelFacts:
        return ModelFacts(**{name: getattr(self, name) for name in ModelFacts.model_fields})

    def written(self) -> bytes:
        """One line for each part, so that the first lines can be read in any editor."""
        parts = {"format": FORMAT, "version": VERSION} | self.model_dump(mode="json")
        texts = _texts(parts)
        lines = [f'"{name}": {text}' for name, text in texts.items()]
        lines.insert(2, f'"checksum": "{_checksum(texts)}"')
        return _within_limit(("{\n" + ",\n".join(lines) + "\n}\n").encode())

    @classmethod
    def read(cls, data: bytes) -> Self:
        """Raise SpecError for anything but a whole model of a version that is known."""
        parts = _parsed(_within_limit(data))
        stated = parts.pop("checksum", None)
        try:
            model = cls.model_validate({k: parts[k] for k in parts.keys() - {"format", "version"}})
        except ValidationError as invalid:
            raise _damaged(_first_fault(invalid)) from None
        if stated != _checksum(_texts(parts)):
            raise _damaged("its checksum shows that it has changed since it was written")
        return model


def _within_limit(data: bytes) -> bytes:
    check_size(len(data))
    return data


def _parsed(data: bytes) -> dict[str, Any]:
    try:
        parts = json.loads(data)
    except (ValueError, RecursionError):
        if FORMAT.encode() in data[:200]:
            raise _damaged("it is cut short, or is no longer valid JSON") from None
        parts = None
    if not isinstance(parts, dict) or parts.get("format") != FORMAT:
        raise _refusal("is not a seqplan model file. Give the model.json that fitting wrote.")
    if type(version := parts.get("version")) is not int or version < 1:
        raise _damaged("it has no version")
    if version > VERSION:
        message = f"has version {version} of the format, and this seqplan reads up to {VERSION}."
        raise _refusal(f"{message} Upgrade seqplan to use it.")
    return parts


def _texts(parts: dict[str, Any]) -> dict[str, str]:
    return {name: json.dumps(part, sort_keys=True) for name, part in parts.items()}


def _checksum(texts: dict[str, str]) -> str:
    """Of the values alone, so that a file may be laid out anew."""
    return hashlib.sha256("\n".join(texts[name] for name in sorted(texts)).encode()).hexdigest()


def _has_shape(rows: list[Any], height: int, width: int) -> bool:
    return len(rows) == height and all(len(row or ()) == width for row in rows)


def _first_fault(invalid: ValidationError) -> str:
    fault = invalid.errors(include_input=False)[0]
    place = ".".join(str(step)[:40] for step in fault["loc"])
    return ": ".join(filter(None, [place, fault["msg"].removeprefix("Value error, ").lower()]))


def _damaged(how: str) -> SpecError:
    return _refusal(f"is damaged ({how}). {_WAY_OUT}")


def _refusal(message: str) -> SpecError:
    return SpecError(Problem("model", f"the file {message}"))
