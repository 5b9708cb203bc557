import csv
import io

import numpy as np
import pandas as pd
import pytest

from seqplan_service.downloads.csv_text import safe_text, to_csv
from seqplan_service.tables.by_name import TABLES
from support.specs import ragged, simulated


def cells(frame, **options):
    return list(csv.reader(io.StringIO(to_csv(frame, **options).decode(), newline="")))


@pytest.mark.parametrize(
    "text", ["=1+1", "+ve", "-2+3", "@SUM(A1)", " =A1", "\t=A1", "\r\n=A1", "＝1+1", "-1e3+cmd|x"]
)
def test_a_formula_becomes_text_in_cells_and_headers(text):
    assert cells(pd.DataFrame({text: [text], "n": 1})) == [[f"'{text}", "n"], [f"'{text}", "1"]]


@pytest.mark.parametrize(
    "text",
    ["-0.5", "+3", "-1e-5", "-", "+", "ER+", "1K-50K", "NA", "007", 'a, "b"\nc;d', "α肿瘤", "$x$"],
)
def test_ordinary_text_is_left_alone(text):
    assert safe_text(text) == text
    assert cells(pd.DataFrame({"a": [text], "n": 1}), header=False) == [[text, "1"]]


def test_numbers_keep_their_sign_and_precision_and_gaps_are_empty():
    frame = pd.DataFrame(
        {"x": [-0.1 - 0.2, 1e-300, np.nan], "n": [2**62, -1, 0], "mixed": [60, None, 0.5]}
    ).astype({"mixed": object})
    frame.loc[0, "mixed"] = "25M"
    assert cells(frame, header=False) == [
        ["-0.30000000000000004", str(2**62), "25M"],
        ["1e-300", "-1", ""],
        ["", "0", "0.5"],
    ]


def test_a_table_reads_back_as_pandas_would_have_written_it():
    table = TABLES["summary"](ragged())
    pd.testing.assert_frame_equal(
        pd.read_csv(io.BytesIO(to_csv(table)), float_precision="round_trip"),
        pd.read_csv(io.StringIO(table.to_csv(index=False)), float_precision="round_trip"),
        check_dtype=False,
        check_exact=True,
    )


def test_long_and_empty_tables_have_one_line_a_row():
    assert to_csv(pd.DataFrame({"n": range(200_001)})).split() == [b"n"] + [
        b"%d" % n for n in range(200_001)
    ]
    assert to_csv(TABLES["summary"](simulated(0))).count(b"\n") == 1


def test_columns_that_never_vary_are_written_like_any_other():
    constants = {"a": 2.0, "b": None, "c": "=1,2", "d": 7, "e": True, "f": float("nan")}
    frame, line = pd.DataFrame([constants] * 3), b'2,,"\'=1,2",7,True,'
    assert to_csv(frame, header=False) == 3 * (line + b"\n")
    assert to_csv(frame.iloc[:, :5], header=False) == 3 * (line[:-1] + b"\n")
    varied = pd.DataFrame([constants, {"a": 1.5, "b": "x", "c": "y", "d": 8, "e": False, "f": 1.0}])
    assert to_csv(varied, header=False) == line + b"\n1.5,x,y,8,False,1\n"
