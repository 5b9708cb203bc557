import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from seqplan_workers.errors import SpecError
from seqplan_workers.quantities import format_reads, parse_reads
from seqplan_workers.spec.text import read_spec, read_value, write_spec

SPEC = {"name": "α study", "data": {"samples": [60, 120], "noise": 0.05}}


@pytest.mark.parametrize(
    "text",
    [
        "name: α study\ndata:\n  samples: [60, 120]\n  noise: 0.05\n",
        "---\r\nname: α study\r\n\r\ndata:\r\n  samples: [060, 120]  # total\r\n  noise: 5e-2\r\n",
        "\ufeffname: α study\ndata: {samples: [60, 120], noise: .05}".encode(),
        json.dumps(SPEC, indent="\t"),
    ],
)
def test_a_spec_reads_the_same_however_it_was_saved(text):
    assert read_spec(text) == SPEC


@pytest.mark.parametrize("word", ["no", "on", "2024-01-31", "1:30", "0x1F", "25M"])
def test_words_that_old_yaml_converts_stay_text(word):
    assert read_value(word) == word


def test_anchors_and_merges_work():
    text = "a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}"
    assert read_spec(text)["b"] == {"x": 1, "y": 3}


def _laughs():
    lines = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 11)]
    return "\n".join(["k0: &k0 1", *lines])


def _merges():
    wide = ", ".join(f"k{n}: 1" for n in range(300))
    return f"a: &a {{{wide}}}\nb: [{', '.join(['{<<: *a}'] * 300)}]"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "must be a mapping"),
        ("- 1", "must be a mapping"),
        ("a: 1\nb: [1,\n", "line 3"),
        ("a:\u00a01\nb: 2", "no-break space"),
        ('// mine\n{"a": 1,\n"b": 2}', "comment with #"),
        ("a:\n\tb: 1", "not tabs"),
        ("seed: 1\nseed: 2", "'seed' twice"),
        ('{"seed": 1, "seed": 2}', "'seed' twice"),
        ("a: 1".encode("utf-16"), "UTF-8"),
        ('{"name": "\\ud800"}', "not text"),
        ("a: !!python/object/apply:os.getcwd []", "tags"),
        ("a: " + "9" * 5000, "not valid"),
        ("a: " + "x" * 100_000, "larger than"),
        ("[" * 50_000, "nested"),
        ("a: " + "[" * 50_000, "nested"),
        ("a: &self [*self]", "nested"),
        (_laughs(), "aliases"),
        (_merges(), "aliases"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_bad_text_is_refused_with_its_cause(text, words):
    with pytest.raises(SpecError, match=words):
        read_spec(text)


@given(st.sampled_from(["123456e78901", "007", "null", "1_0", "no", "<<"]) | st.text("a1e.:# '-"))
def test_written_text_reads_back_here_and_in_pyyaml(name):
    document = {"name": name, "data": [{"noise": [1e-5, 0.1]}]}
    assert read_spec(write_spec(document)) == yaml.safe_load(write_spec(document)) == document


@pytest.mark.parametrize(
    ("written", "ends"),
    [
        (25_000_000, (25e6, 25e6)),
        ("25M", (25e6, 25e6)),
        ("25 million", (25e6, 25e6)),
        ("25,000,000", (25e6, 25e6)),
        ("2.5e7", (25e6, 25e6)),
        ("32.55m", (32_550_000, 32_550_000)),
        ("250K-300K", (250e3, 300e3)),
        ("250k – 1M", (250e3, 1e6)),
        ("20-30M", (20e6, 30e6)),
        ("500-2K", (500, 2000)),
    ],
)
def test_depths_as_people_write_them(written, ends):
    assert parse_reads(written) == ends
    assert parse_reads(format_reads(*ends)) == ends


@pytest.mark.parametrize(
    "written", ["2,5M", "many", "-5M", "5M-1M", 0, "11G", float("nan"), 10**400]
)
def test_other_depths_are_refused(written):
    with pytest.raises(ValueError, match="must"):
        parse_reads(written)
