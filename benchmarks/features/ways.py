"""A lab's way from its files to predictions, through each interface.

Each way does a step and then yields its name, so the time up to a name is that step's.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.features.lab import Lab
from seqplan import Job
from support.visitor import Visitor

LABEL = "condition"
UPLOAD, FIT, PREDICT = "upload and inspect", "fit, after the evaluation", "predict and validate"
ADVICE = "advice at new prices"


@dataclass
class Case:
    """A lab's files, and its finished jobs on them."""

    counts: Path
    sheet: Path
    jobs: dict[str, Job]  # an evaluation and a plan
    prices: dict[str, int]

    @property
    def folder(self) -> Path:
        return self.counts.parent

    def path(self, job: str) -> str:
        return f"/jobs/{self.jobs[job].id}"


def by_http(lab: Lab, case: Case) -> Iterator[str]:
    def post(path: str, **request: object) -> None:
        lab.running.http.post(f"/v1{path}", **request).raise_for_status()

    files = {"counts": case.counts, "sheet": case.sheet}
    form = {field: (file.name, file.read_bytes()) for field, file in files.items()}
    post("/datasets", files=form, data={"label": LABEL})
    yield UPLOAD
    post(f"{case.path('plan')}/advice", json=case.prices)
    yield ADVICE
    for job in case.jobs:
        lab.fetch(f"/v1{case.path(job)}/findings")
        yield f"{job}: findings or page"
        lab.fetch(f"/v1{case.path(job)}/report.pdf")
        yield f"{job}: report"
    model = lab.running.http.get(f"/v1{case.path('evaluation')}/model.json").raise_for_status()
    yield FIT
    post("/predictions", files=form | {"model": model.content}, data={"label": LABEL})
    yield PREDICT


def by_client(lab: Lab, case: Case) -> Iterator[str]:
    lab.running.client.upload(case.counts, case.sheet, LABEL)
    yield UPLOAD
    case.jobs["plan"].advice(**case.prices)
    yield ADVICE
    for name, job in case.jobs.items():
        job.findings()
        yield f"{name}: findings or page"
        job.save_report(case.folder / "report.pdf")
        yield f"{name}: report"
    model = case.jobs["evaluation"].model()
    model.save(case.folder)
    yield FIT
    lab.running.client.predict(model, case.counts, case.sheet, LABEL)
    yield PREDICT


def by_command(lab: Lab, case: Case) -> Iterator[str]:
    """It follows the client, whose model it uses. `seqplan fit` would run a new evaluation."""
    files, out = (case.counts, "--sheet", case.sheet, "--label", LABEL), case.folder / "out"
    lab.command("inspect", *files)
    yield UPLOAD
    prices = (f"--{name.replace('_', '-')}={price}" for name, price in case.prices.items())
    lab.command("plan", "--job", case.jobs["plan"].id, *prices, "--out", out)
    yield f"{ADVICE}, with all the plan's files"
    lab.command("download", case.jobs["evaluation"].id, "--out", out)
    yield "evaluation: all its files"
    lab.command("predict", case.folder / "model.json", *files, "--out", out)
    yield PREDICT


def by_page(visitor: Visitor, case: Case) -> Iterator[str]:
    visitor.go("/plan")
    visitor.choose(case.counts, case.sheet)
    visitor.press("Read the files")
    visitor.button("Use these classes").wait_for()
    yield UPLOAD
    for job in case.jobs:
        visitor.go(case.path(job))
        visitor.page.get_by_role("heading", name=job, exact=True).wait_for()
        visitor.wait_for_results()
        expect(visitor.page.locator(".loading")).to_have_count(0)
        yield f"{job}: findings or page"
        visitor.download("Download the PDF report").path()
        yield f"{job}: report"
    visitor.unfold("Set the target and costs")
    visitor.field("Cost per sample").fill(str(case.prices["cost_per_sample"]))
    visitor.field("Cost per million reads").fill(str(case.prices["cost_per_million_reads"]))
    visitor.press("Get the advice")
    expect(visitor.column("Price", "bill").first).to_have_text(str(case.prices["cost_per_sample"]))
    yield ADVICE
    visitor.go(f"{case.path('evaluation')}/model")
    model = visitor.download("Download the model file").path()
    yield FIT
    visitor.go("/predict")
    visitor.field("Choose a model file").set_input_files(model)
    visitor.choose(case.counts, case.sheet)
    visitor.press("Classify the samples")
    visitor.button("Download the validation report").wait_for()
    yield PREDICT
