"""Classifiers, by the names that specs use."""

from seqplan_workers.classifiers.base import Classifier
from seqplan_workers.classifiers.knn import Knn
from seqplan_workers.classifiers.lda import Lda
from seqplan_workers.classifiers.svm import Svm

_PARTS: tuple[type[Classifier], ...] = (
    Lda,
    Knn,
    Svm,
)
CLASSIFIERS = {part.name: part for part in _PARTS}
