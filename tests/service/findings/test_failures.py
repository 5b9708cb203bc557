from support.held import answer_of, computed
from support.servers import TINY


def test_the_answer_gives_the_reason_why_fits_failed():
    classifier = {"name": "sklearn", "estimator": "LogisticRegression", "settings": {"C": -1}}
    results = computed(TINY | {"analysis": {"selection": "t-test", "classifier": classifier}})
    (caution,) = (each for each in answer_of(results).cautions if "8 of 8 fits failed" in each)
    assert "LogisticRegression raised InvalidParameterError: The 'C' parameter" in caution
