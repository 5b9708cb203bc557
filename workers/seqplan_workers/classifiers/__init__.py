"""Classifiers, by the names that specs use."""

from seqplan_workers.classifiers.base import Classifier
from seqplan_workers.classifiers.cart import Cart
from seqplan_workers.classifiers.centroids import Centroids
from seqplan_workers.classifiers.elastic_net import ElasticNet
from seqplan_workers.classifiers.forest import Forest
from seqplan_workers.classifiers.knn import Knn
from seqplan_workers.classifiers.lda import Lda
from seqplan_workers.classifiers.logistic import Logistic
from seqplan_workers.classifiers.nblda import Nblda
from seqplan_workers.classifiers.plda import Plda
from seqplan_workers.classifiers.ridge import Ridge
from seqplan_workers.classifiers.scikit_learn import ScikitLearn
from seqplan_workers.classifiers.svm import Svm

_PARTS: tuple[type[Classifier], ...] = (
    Ridge,
    Lda,
    Knn,
    Svm,
    Logistic,
    ElasticNet,
    Centroids,
    Cart,
    Forest,
    Plda,
    Nblda,
    ScikitLearn,
)
CLASSIFIERS = {part.name: part for part in _PARTS}
