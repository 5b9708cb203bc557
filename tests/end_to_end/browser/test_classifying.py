"""From a lab's files to a model, and from that model to new samples' classes."""

import json
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

from tests.end_to_end.labs import write_pilot

SPARE_THE_WORKERS = True


def test_fitting_and_predicting(ana, tmp_path):
    counts, sheet = write_pilot(tmp_path, classes=("control", "<b>treated</b>"))
    ana.follow("Fit a classifier to take away")
    ana.choose(counts, sheet)
    ana.press("Read the files")
    ana.press("Use these classes")
    ana.press("Continue")
    ana.set_replicates(6)
    ana.press("Run the study")
    ana.sees("its expected balanced error is")
    box = ana.field("Place the threshold for a sensitivity of (%)")
    for text, words in [("0.8", "Write 80 for 80%"), ("100", "below 100%")]:
        box.fill(text)
        ana.press("Update the classifier")
        expect(ana.error_at("sensitivity")).to_contain_text(words)
    box.fill("80")
    ana.press("Update the classifier")
    ana.sees("which was placed for a sensitivity of 80%")
    ana.page.reload()
    expect(box).to_have_value("80")
    ana.check_page()
    file = Path(ana.download("Download the model file").path())
    assert json.loads(file.read_text())["threshold"]["wanted"] == {"sensitivity": 0.8}

    ana.follow("Classify new samples")
    ana.sees("The classifier of")
    ana.choose(counts)
    ana.press("Classify the samples")
    ana.sees("Of 24 samples, the model calls")
    ana.sees("placed for a sensitivity of 80%")
    assert len(pd.read_csv(ana.download("Download the predictions").path())) == 24

    ana.foresee("422")
    ana.field("Choose a model file").set_input_files(sheet)
    ana.press("Classify the samples")
    expect(ana.error_at("model")).to_contain_text("not a seqplan model file")
    ana.field("Choose a model file").set_input_files(file)
    ana.field("Choose the sheet").set_input_files(sheet)
    ana.press("Classify the samples")
    ana.sees("(12 “<b>treated</b>” and 12 “control”), the model has an AUC of")
    ana.check_page()
    report = Path(ana.download("Download the validation report").path())
    assert report.read_bytes().startswith(b"%PDF")
