"""What the API's tests share."""

import copy
import io

import pandas as pd

from support.servers import TINY
from tests.end_to_end.labs import pilot_frames


def changed(**sections):
    """The tiny spec with some fields of its sections, or some of its own, replaced."""
    spec = copy.deepcopy(TINY)
    for name, value in sections.items():
        spec[name] = spec.get(name, {}) | value if isinstance(value, dict) else value
    return spec


def problem_of(response, status):
    """Check that a response is a problem document with this status, and return it."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert problem["status"] == status
    assert problem["title"]
    assert problem["detail"]
    return problem


def fields_of(response):
    return [error["field"] for error in problem_of(response, 422)["errors"]]


def table(api, path, **filters):
    text = api.get(path, params=filters).raise_for_status().content
    return pd.read_csv(io.BytesIO(text), float_precision="round_trip")


def cohort_files(classes=("ill", "well"), genes=60, each=12):
    """The made-up pilot as the files of a form."""
    counts, sheet = pilot_frames(each * len(classes), genes, classes=classes)
    sheet = sheet.drop(columns="lane")
    return {
        "counts": ("counts.csv", counts.to_csv().encode()),
        "sheet": ("samples.csv", sheet.to_csv(index=False).encode()),
    }


def upload(api, files=None, **options):
    response = api.post("/v1/datasets", files=files or cohort_files(), data=options)
    assert response.status_code == 201, response.text
    return response.json()


def resampling(dataset, **changes):
    return {
        "seed": 1,
        "replicates": 4,
        "data": {"model": "resample", "dataset": dataset["id"]},
        "analysis": {"classifier": "lda", "features": 5},
        **changes,
    }


def operations(api):
    """Every (method, path) that the API describes."""
    paths = api.get("/openapi.json").raise_for_status().json()["paths"]
    return [
        (method.upper(), path, about) for path in paths for method, about in paths[path].items()
    ]
