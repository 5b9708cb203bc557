"""A pipeline's answers on the test samples."""

from seqplan_workers.arrays import Floats, Labels


class Predictions:
    """The truth beside the answers, with the work that several metrics share done once."""

    def __init__(self, truth: Labels, classes: Labels, probabilities: Floats | None) -> None:
        self.truth = truth
        self.classes = classes
        self.probabilities = probabilities  # of class 1; None if no metric needs them
