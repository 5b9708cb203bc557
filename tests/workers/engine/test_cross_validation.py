import numpy as np
import pytest

from seqplan_workers.classifiers.folds import stratified_folds
from seqplan_workers.engine.cross_validation import CrossValidation
from seqplan_workers.engine.pipeline import PipelineSettings
from seqplan_workers.numerics.keys import derive_key
from seqplan_workers.samples import HeldSamples


@pytest.mark.parametrize("samples", [18, 90])  # only the larger's folds share their sums
@pytest.mark.parametrize("classes", [2, 3])
def test_held_out_scores_are_those_of_fits_to_copies_of_the_other_folds(samples, classes):
    random = np.random.default_rng(samples)
    matrix, rows = random.normal(size=(100, 400)), random.permutation(100)[:samples]
    held = HeldSamples(matrix, np.arange(samples) % classes, members=rows)
    pipeline = PipelineSettings.model_validate({"selection": "none", "classifier": "ridge"})
    scores = CrossValidation(held, held, None, 7).scores(pipeline, pipeline.classifier)
    fold_of = stratified_folds(held.labels, 5, derive_key(7, "folds"))
    for fold in range(5):
        others = HeldSamples(matrix[rows[fold_of != fold]], held.labels[fold_of != fold])
        fit = pipeline.classifier.fit_in_place(others, np.arange(400))
        expected = fit.log_odds(matrix[rows[fold_of == fold]])
        np.testing.assert_allclose(scores[fold_of == fold], expected, atol=1e-12)
