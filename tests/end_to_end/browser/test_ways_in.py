"""From signing in to the PDF, by each way in."""

import re

from playwright.sync_api import expect

from support.visitor import PHONE
from tests.end_to_end.labs import write_pilot


def test_plan_from_a_pilot(ana, visit, server, api, tmp_path):
    ana.check_page()
    ana.follow("Plan from my pilot")
    ana.drop(*write_pilot(tmp_path))
    expect(ana.page.locator("[data-path=sheet]")).to_contain_text("samples.csv")
    ana.check_page()
    ana.press("Read the files")

    expect(ana.field("Label column")).to_have_value("condition")
    expect(ana.field("Positive class")).to_have_value("treated")
    expect(ana.page.locator(".facts")).to_contain_text("Samples24Genes520")
    ana.check_page()
    ana.press("Use these classes")
    ana.field("Batch column").select_option("lane")
    ana.press("Continue")

    ana.field("Target (%)").fill("20")
    expect(ana.field("Cost per sample")).to_have_attribute("placeholder", "100")
    ana.field("Cost per sample").fill("137")
    ana.field("Samples").fill("20, 40, 80")
    ana.field("Reads per sample").fill("30K, 100K")
    ana.set_replicates(30)
    ana.sees("Estimated run time")
    ana.check_page()
    ana.press("Run the study")
    ana.page.wait_for_url("**/jobs/*")
    job = ana.page.url.rpartition("/")[2]
    ana.page.close()

    ana = visit(server, ana.token)  # on another computer
    ana.go(f"/jobs/{job}")
    ana.wait_for_results()
    report = ana.report_text()
    advice = api.get(f"/v1/jobs/{job}/advice").json()
    assert advice["request"]["target_error"] == 0.2
    assert advice["request"]["cost_per_sample"] == 137
    assert api.get(f"/v1/jobs/{job}/spec").json()["data"]["batch"] == "lane"
    assert f"{advice['design']['cost']:,.0f}" in report
    expect(ana.page.locator(".facts")).to_contain_text(f"Samples{advice['design']['samples']}")
    ana.check_page()

    ana.page.reload()
    expect(ana.plot("What money buys")).to_be_visible()
    ana.unfold("Set the target and costs")
    expect(ana.field("Target (%)")).to_have_value("20")
    ana.field("Budget").fill("50")
    ana.press("Get the advice")
    expect(ana.page.locator(".headline")).to_contain_text("The budget of 50 buys no design")


def test_compare_classifiers_on_a_phone(visit, server, tmp_path):
    bo = visit(server, server.new_user("bo"), viewport=PHONE)
    counts, sheet = write_pilot(tmp_path)
    bo.follow("Compare classifiers on my data")
    bo.field("Choose count files").set_input_files(counts)
    bo.field("Choose the sheet").set_input_files(sheet)
    bo.check_page()
    bo.press("Read the files")
    bo.field("Positive class").select_option("control")
    bo.press("Use these classes")
    bo.sees("control (12) against treated (12)")
    bo.field("lane").check()
    bo.check_page()
    bo.press("Continue")

    bo.set_replicates(5)
    bo.unfold("Classifiers and genes, set 2")
    bo.page.locator("[data-block='1']").get_by_label("Random forest").uncheck()
    bo.check_page()
    bo.run()
    expect(bo.page.get_by_role("img", name="against training samples")).to_be_visible()
    bo.sees("by subgroup")
    expect(bo.column("Pipeline")).to_have_count(4)
    expect(bo.page.locator(".shaded td")).to_have_count(4)
    bo.check_page()
    assert "control against treated" in bo.report_text()

    bo.follow("Datasets")
    expect(bo.page.locator(".list > li")).to_have_count(1)
    bo.check_page()
    bo.press("Delete")
    bo.press("Delete the dataset")
    bo.sees("No datasets yet")


def test_three_classes_need_no_further_choice(ana, api, tmp_path):
    ana.go("/compare")
    ana.drop(*write_pilot(tmp_path, samples=30, classes=("healthy", "early", "late")))
    ana.press("Read the files")
    expect(ana.field("late (10 samples)")).to_be_checked()
    ana.press("Use these classes")
    ana.sees("healthy (10), early (10), late (10)")
    ana.press("Continue")
    ana.set_replicates(3)
    expect(ana.field("Macro AUC")).to_be_checked()
    expect(ana.field("KS")).to_have_count(0)
    job = ana.run()

    ana.sees("where guessing gives 66.7%")
    assert "prevalence" not in api.get("/v1/schema?classes=3").json()["advice"]
    leader = api.get(f"/v1/jobs/{job}/findings").json()["leaderboard"][0]["pipeline"]
    rows = api.get(f"/v1/jobs/{job}/confusion?scenario=0&pipeline={leader}").json()
    expect(ana.page.locator(".shaded td")).to_have_text([f"{100 * r['share']:.0f}" for r in rows])
    ana.check_page()


def test_simulate_from_a_preset_by_keyboard(visit, server):
    cy = visit(server, token=None)
    keys = cy.page.keyboard

    def tab_to(locator):
        expect(locator).to_be_visible()
        for _ in range(40):
            keys.press("Tab")
            if locator.evaluate("element => element === document.activeElement"):
                return
        raise AssertionError(f"Tab does not reach {locator}")

    cy.check_page()
    tab_to(cy.field("Token or sign-in link"))
    keys.type(server.new_user("cy") + "\n")
    for link in ("Simulate from a preset", "Quickstart"):
        tab_to(cy.page.get_by_role("link", name=link))
        keys.press("Enter")
    tab_to(cy.page.locator("summary", has_text="Replicates and seed"))
    keys.press("Enter")
    tab_to(cy.field("Replicates"))
    keys.type("3")
    tab_to(cy.button("Run the study"))
    keys.press("Enter")
    cy.wait_for_results()
    cy.sees("12 scenarios · 6 pipelines · 3 replicates")
    assert "Quickstart" in cy.report_text()


def test_plan_without_a_pilot(ana):
    ana.follow("Plan without a pilot")
    ana.field("Samples").fill("24, 48")
    ana.field("Reads per sample").fill("1M")
    ana.field("Fold change").fill("3")
    for case in ("weak", "middling"):
        ana.field(case).uncheck()
    ana.unfold("More about the data")
    ana.field("Genes").fill("300")
    ana.set_replicates(10)
    ana.run()
    expect(ana.plot("What money buys")).to_be_visible()
    assert re.search(r"(24|48) samples at 1M", ana.report_text())
