"""A plan belongs to its job, and reads the same in any browser."""

import re
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from support.servers import run_job, submit
from tests.end_to_end.http.common import upload
from tests.end_to_end.labs import pilot_frames

PLAN = {
    "name": "plan",
    "seed": 1,
    "replicates": 10,
    "data": {
        "model": "transcriptome",
        "genes": 300,
        "case": "strong",
        "samples": [12, 24, 48],
        "reads": ["3M", "10M"],
    },
    "analysis": {"selection": "t-test", "features": 10, "classifier": "lda"},
    "evaluation": {"test_samples": 100},
    "advice": {"metric": "auc", "target_error": 0.8, "cost_per_sample": 149.5, "cost_per_donor": 7},
}


@pytest.fixture
def api(ana, server):
    with server.client(ana.token) as client:
        yield client


def changes_by(visitor):
    """Collect the requests that could change something."""
    sent = []
    visitor.page.on("request", lambda each: each.method != "GET" and sent.append(each.url))
    return sent


def numbers(cells):
    return [Decimal(text.replace(",", "")) for text in cells.all_inner_texts() if text]


def ask(visitor, cost_per_sample):
    visitor.unfold("Set the target and costs")
    visitor.field("Cost per sample").fill(cost_per_sample)
    visitor.press("Get the advice")


def test_a_running_plan_shows_a_provisional_design(ana, api):
    path = f"/jobs/{submit(api, PLAN | {'replicates': 100_000})['id']}"
    try:
        ana.go(path)
        ana.sees("So far the replicates point to")
    finally:
        api.post(f"/v1{path}/cancel")


def test_two_browsers_show_one_design_and_only_asking_changes_it(ana, api, visit, server):
    path = f"/jobs/{submit(api, PLAN)['id']}"
    ana.go(path)
    expect(ana.page.locator("h1")).to_have_text("plan")
    ana.go("/jobs")
    other = visit(server, ana.token)
    other.go(path)
    other.wait_for_results()
    design = api.get(f"/v1{path}/advice").json()["design"]
    assert f"is {design['samples']} samples" in other.headline()
    assert other.headline() in other.report_text()

    # One metric throughout, and a bill that adds up.
    expect(other.filter("Metric")).to_have_value("auc")
    expect(other.page.locator(".answer")).to_contain_text(re.compile("48 samples, the AUC"))
    expect(other.page.locator(".facts")).to_contain_text(f"Expected AUC{design['expected']:.3f}")
    quantities, prices, (*costs, total) = (
        numbers(other.column(title, "bill")) for title in ("Quantity", "Price", "Cost")
    )
    assert prices == [7, Decimal("149.5"), 5]
    assert [round(q * p, 2) for q, p in zip(quantities, prices, strict=True)] == costs
    assert sum(costs) == total == round(Decimal(design["cost"]), 2)
    other.check_page()

    other.unfold("Set the target and costs")
    other.field("Cost per sample").fill("333")
    expect(other.page).to_have_url(re.compile("333"))
    other.page.reload()  # which keeps what was typed
    other.press("Get the advice")
    expect(other.column("Price", "bill").nth(1)).to_have_text("333")
    sent = changes_by(ana)
    ana.go(path)
    ana.wait_for_results()
    assert ana.headline() == other.headline()
    expect(ana.field("Cost per sample")).to_have_value("333")
    assert sent == []

    # A window that was left open catches up when its user comes back to it.
    ask(ana, "444")
    expect(ana.column("Price", "bill").nth(1)).to_have_text("444")
    other.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(other.field("Cost per sample")).to_have_value("444")

    administrator = visit(server, server.token)
    administrator.go(path)
    administrator.wait_for_results()
    ask(administrator, "555")
    administrator.sees("keep to what the job’s owner asked")
    administrator.sees("555")
    assert administrator.headline() == ana.headline()
    assert api.get(f"/v1{path}/advice").json()["request"]["cost_per_sample"] == 444


def test_clinical_targets_give_both_studies_and_a_paragraph_to_copy(ana, api):
    job = run_job(api, PLAN | {"metrics": ["sensitivity", "specificity"], "advice": {}})["id"]
    ana.go(f"/jobs/{job}")
    for title in ("Set the target and costs", "Clinical targets", "The validation study"):
        ana.unfold(title)
    typed = {"Sensitivity to reach": "80", "Prevalence": "20"}
    for title, text in (typed | {"Sensitivity floor": "90", "Assumed sensitivity": "95"}).items():
        ana.field(f"{title} (%)").fill(text)
    ana.field("Currency").fill("€")
    ana.foresee("422")
    ana.press("Get the advice")
    ana.sees("so give a specificity too")
    ana.field("Specificity to reach (%)").fill("60")
    ana.press("Get the advice")
    expect(ana.page.locator(".headline")).to_contain_text("80% sensitivity and 60% specificity")
    expect(ana.column("That takes", "validation").first).to_have_text("179 cases")
    expect(ana.column("Cost", "studies").last).to_contain_text("€")
    ana.check_page()

    ana.page.context.grant_permissions(["clipboard-read"])
    ana.press("Copy the justification")
    ana.sees("Copied.")
    served = api.get(f"/v1/jobs/{job}/justification.txt").text
    assert ana.page.evaluate("navigator.clipboard.readText()").strip() == served.strip()


def test_old_advice_heads_neither_an_extended_job_nor_a_report_saved_meanwhile(
    ana, api, visit, server
):
    job = run_job(api, PLAN)["id"]
    other = visit(server, ana.token)
    for visitor in (ana, other):
        visitor.go(f"/jobs/{job}")
        visitor.wait_for_results()
    before = ana.headline()

    with ana.page.expect_request("**/advice"):
        ask(ana, "333")
    while api.get(f"/v1/jobs/{job}/spec").json()["advice"]["cost_per_sample"] != 333:
        ana.page.wait_for_timeout(10)
    report = other.report_text()
    assert "333 per sample" in report
    assert before not in report

    expect(ana.column("Price", "bill").nth(1)).to_have_text("333")
    ana.press("Extend")
    ana.press("Extend the job")
    expect(ana.column("Replicates")).to_have_text(["20"])
    ana.wait_for_results()
    advice = api.get(f"/v1/jobs/{job}/advice").json()
    assert {each["replicates"] for each in advice["frontier"] if not each["confirmed"]} == {20}
    expect(ana.page.locator(".headline")).to_have_text(advice["reason"])

    ana.press("Extend")
    ana.field("Replicates in all").fill("1000000")
    ana.press("Extend the job")
    ana.sees("The recommended design appears here")
    expect(ana.page.locator(".facts")).to_be_hidden()
    ana.press("Cancel")
    ana.sees("The job was cancelled")
    other.page.reload()
    other.sees("The answer so far")
    assert "cost" not in other.headline()
    expect(other.field("Cost per sample")).to_have_value("333")


def test_a_refused_pilot_has_no_curve_until_its_question_is_answered(ana, api):
    counts, sheet = pilot_frames(genes=100)
    sheet["tissue"] = sheet["condition"].map({"control": "skin", "treated": "scar"})
    files = {"counts": ("counts.csv", counts.to_csv()), "sheet": sheet.to_csv(index=False).encode()}
    data = {"model": "pilot", "dataset": upload(api, files, label="condition")["id"]}
    spec = {name: PLAN[name] for name in ("seed", "replicates", "analysis", "evaluation")}
    ana.go("/jobs/" + run_job(api, spec | {"data": data | {"samples": [20, 40]}})["id"])
    for question, answer in [
        ("“tissue” all but fixes the class", "Add tissue to “Columns that are biology”"),
        ("has only 100 genes", "Set “Genes were chosen” to beforehand"),
    ]:
        expect(ana.page.locator(".headline.warning")).to_contain_text(question)
        expect(ana.page.locator("canvas, .evidence table")).to_have_count(0)
        ana.press(answer)
        ana.press("Get the advice")
    expect(ana.plot("against samples")).to_be_visible()
    expect(ana.page.get_by_role("img", name="The fitted model against the pilot")).to_be_visible()
    expect(ana.page.locator(".headline")).to_contain_text("at a cost of")
