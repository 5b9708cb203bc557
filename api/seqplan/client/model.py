"""A fitted classifier, and what it makes of new samples."""

import base64
import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seqplan.client.folder import replacing_results
from seqplan.client.uploads import PathLikeText
from seqplan.records import ModelSummary, PredictionFindings

if TYPE_CHECKING:
    from pandas import DataFrame


class Model:
    """`summary` says what it is and what to expect of it, and `file` holds its `model.json`."""

    def __init__(self, summary: Mapping[str, Any], file: bytes) -> None:
        self.summary = ModelSummary(summary)
        self.file = file

    def __repr__(self) -> str:
        facts = self.summary.model
        return f"<Model {facts.name!r}: {facts.origin.title}, {self.summary.genes:,} genes>"

    def answer(self) -> list[str]:
        return _sentences(self.summary["answer"])

    def save(self, folder: PathLikeText) -> Path:
        """Write `model.json` in a folder, with its answer as `model.txt`, and return its path."""
        folder = Path(folder).expanduser()
        with replacing_results(folder, "model") as staging:
            (staging / "model.json").write_bytes(self.file)
            (staging / "model.txt").write_text("\n\n".join(self.answer()) + "\n", encoding="utf-8")
        return folder / "model.json"


class Predictions:
    """`findings` has each sample's class and flags, the cautions, and any `validation`."""

    def __init__(self, results: Mapping[str, Any]) -> None:
        facts = dict(results)
        self._csv, self._report = facts.pop("csv"), facts.pop("report")
        self.findings = PredictionFindings(facts)

    def __repr__(self) -> str:
        return f"<Predictions for {len(self.findings.samples):,} samples: {self.findings.called}>"

    def answer(self) -> list[str]:
        return _sentences(self.findings["answer"])

    def table(self) -> "DataFrame":
        """The table of `predictions.csv`, with names just as they were written."""
        import pandas as pd

        frame = pd.read_csv(io.StringIO(self._csv), na_filter=False, float_precision="round_trip")
        frame["flag"] = frame["flag"].astype(str)
        for column, field in [("sample", "sample"), ("class", "called"), ("label", "label")]:
            if column in frame:
                frame[column] = [each[field] for each in self.findings.samples]
        return frame

    def save(self, folder: PathLikeText) -> Path:
        """Write the predictions, and any validation report, as `--out` does."""
        folder, findings = Path(folder).expanduser(), self.findings
        about = {name: findings[name] for name in findings if name not in ("samples", "validation")}
        with replacing_results(folder, "predictions") as staging:
            (staging / "predictions.csv").write_bytes(self._csv.encode())
            _write_json(staging / "predictions.json", about)
            if findings.validation:
                _write_json(staging / "validation.json", findings.validation | about)
                (staging / "validation.pdf").write_bytes(base64.b64decode(self._report))
        return folder


def _sentences(answer: Mapping[str, Any]) -> list[str]:
    return [each["message"] for each in answer["statements"]]


def _write_json(path: Path, document: object) -> None:
    path.write_text(json.dumps(document, indent=2, ensure_ascii=False), encoding="utf-8")
