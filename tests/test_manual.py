import re
from pathlib import Path

import numpy as np
import pytest

from docs import spec_reference
from seqplan_workers.classifiers.base import Training
from seqplan_workers.spec.expand import expand
from seqplan_workers.spec.text import read_spec
from tests.manual import ROOT, code_blocks

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def anchors(page: Path):
    headings = re.findall(r"^#+ (.+)$", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


def test_the_spec_reference_is_current():
    assert spec_reference.PAGE.read_text(encoding="utf-8") == spec_reference.page(), "make docs"


def test_the_example_specs_are_valid():
    studies = [expand(read_spec(code)) for _, code in code_blocks("docs/reference/spec.md")]
    assert [len(study.scenarios) for study in studies] == [12, 5]


def test_the_example_classifier_works():
    ((_, code),) = code_blocks("docs/architecture.md")
    names = {}
    exec(code, names)
    values, labels = np.array([[0.0], [1], [4], [5], [9]]), np.array([0, 0, 1, 1, 2], np.int8)
    fitted = names["Centroid"]().fit(Training(values, labels, True, 0, np.arange(1)))
    assert fitted.classes(np.array([[2.0], [3.0], [7.0]])).tolist() == [0, 1, 2]
