"""Today's models, as far as they still fit a stored study.

Results outlive releases. Where a model has since changed, only what needs that model is left out.
"""

from pydantic import ValidationError

from seqplan_workers.errors import SpecError
from seqplan_workers.models import MODELS, build_model
from seqplan_workers.models.base import Control, DataModel, Kind
from seqplan_workers.selections import SELECTIONS
from seqplan_workers.study import Pipeline, Scenario


def model_of(scenario: Scenario) -> DataModel | None:
    try:
        return build_model(scenario.settings)
    except (KeyError, ValidationError, SpecError):
        return None


def declared(scenario: Scenario) -> type[DataModel]:
    """The class of a scenario's model, for what it declares."""
    return MODELS.get(scenario.settings["model"], DataModel)


def kind_of(scenario: Scenario) -> Kind:
    return declared(scenario).kind


def controls_of(scenario: Scenario) -> list[Control]:
    controls = declared(scenario).controls.items()
    return [name for name, (field, value) in controls if scenario.fields.get(field) == value]


def knows_markers(pipeline: Pipeline) -> bool:
    """Such a pipeline is a yardstick: no real study knows its markers beforehand."""
    selection = SELECTIONS.get(pipeline.settings["selection"]["name"])
    return bool(selection and selection.needs_markers)


def panel_size(pipeline: Pipeline) -> int | None:
    """How many genes a pipeline keeps, or None for all."""
    features = pipeline.fields.get("features")
    return features if isinstance(features, int) else None


def genes_used(pipeline: Pipeline, scenario: Scenario) -> int:
    return panel_size(pipeline) or scenario.shape.genes
