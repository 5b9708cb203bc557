"""Mistakes are explained where they were made, and names stay text."""

from playwright.sync_api import expect

from support.servers import ENDLESS, submit
from support.visitor import PHONE
from tests.end_to_end.labs import pilot_frames

SPARE_THE_WORKERS = True
NASTY = "<script>alert(1)</script><img src=x> \"α\" '细胞' $x$ =1+1"


def test_form_and_yaml_are_one_spec(ana):
    ana.foresee("422")
    ana.go("/simulate/quickstart")
    samples = ana.field("Samples")
    for typed, complaint in (("1", "at least 2"), ("1,500", "without commas")):
        samples.fill(typed)
        expect(ana.page.locator("[data-path='data.samples']")).to_contain_text(complaint)
        expect(samples).to_have_attribute("aria-invalid", "true")
    ana.check_page()
    samples.fill("30, 50")
    ana.press("YAML")
    text = ana.field("Spec").input_value()
    assert "samples: [30, 50]" in text

    ana.field("Spec").fill(text.replace("samples: [", "sampels: ["))
    ana.sees("did you mean 'samples'")
    seed = str(2**63 - 1)
    edited = text.replace("samples: [30, 50]", "Samples: 44").replace("seed: 1", f"seed: {seed}")
    ana.field("Spec").fill(edited)
    ana.press("Form")
    expect(samples).to_have_value("44")
    expect(ana.field("Seed")).to_have_value(seed)


def test_a_request_for_advice_is_checked_in_the_units_of_its_boxes(ana, server):
    ana.foresee("422")
    ana.go("/simulate/no-pilot")
    ana.unfold("More about the target and costs")
    ana.field("Metric").select_option("sensitivity")
    for label, name, typed, complaint in (
        ("Target (%)", "target_error", "0.9", "Write 90 for 90%"),
        ("Target (%)", "target_error", "10", "above 50% and below 100%"),
        ("Reads assigned to genes (%)", "assigned_fraction", "0.7", "Write 70 for 70%"),
        ("Reads assigned to genes (%)", "assigned_fraction", "170", "at most 100%"),
        ("Cost per sample", "cost_per_sample", "149,5", "without commas"),
    ):
        ana.field(label).fill(typed)
        ana.press("Run the study")
        expect(ana.error_at(f"advice.{name}")).to_contain_text(complaint)
        expect(ana.field(label)).to_be_focused()
        ana.field(label).clear()
    with server.client(ana.token) as api:
        assert api.get("/v1/jobs").json()["total"] == 0
    ana.field("Reads assigned to genes (%)").fill("0.7%")
    ana.press("YAML")
    assert "assigned_fraction: 0.007" in ana.field("Spec").input_value()
    ana.press("Form")
    expect(ana.field("Reads assigned to genes (%)")).to_have_value("0.7%")


def test_edits_outlast_reload_and_back(ana):
    ana.foresee("422")
    ana.go("/simulate/no-pilot")
    typed = {"Study name": "a?b&c #1", "Target (%)": "12", "Reads per sample": "1 M 2 to 3M"}
    for label, text in (typed | {"Samples": "60 120"}).items():
        ana.field(label).fill(text)
    ana.field("weak").uncheck()
    ana.page.reload()
    expect(ana.field("Samples")).to_have_value("60, 120")
    expect(ana.field("Reads per sample")).to_have_value("1 M, 2 to 3M")
    expect(ana.page.locator(".estimate")).to_contain_text("Designs (scenarios)8")
    ana.set_replicates("")
    expect(ana.field("Replicates")).to_have_attribute("placeholder", "100")
    ana.field("Samples").clear()
    expect(ana.field("Samples")).to_have_attribute("placeholder", "60")

    ana.field("Samples").fill("many")
    ana.follow("Jobs")
    ana.sees("No jobs yet")
    ana.page.go_back()
    expect(ana.error_at("data.samples")).to_contain_text("many")
    for label in ("Study name", "Target (%)"):
        expect(ana.field(label)).to_have_value(typed[label])
    ana.field("Samples").fill("40")
    ana.press("YAML")
    ana.field("Spec").fill("name: unfinished: [")
    ana.page.reload()
    expect(ana.field("Spec")).to_have_value("name: unfinished: [")


def test_an_error_is_shown_on_its_own_block(visit, server):
    bo = visit(server, server.new_user("blocks"), viewport=PHONE)
    bo.foresee("422")
    bo.go("/simulate/quickstart")
    bo.press("YAML")
    block = "{model: gaussian-poisson, samples: %d}"
    bo.field("Spec").fill(f"data: [{block % 20}, {block % 30}, {block % 40}]")
    bo.press("Form")
    for number, (before, after) in enumerate(((20, "22"), (30, "1"), (40, "44"))):
        bo.unfold(f"Samples: {before}")
        bo.field("Samples").nth(number).fill(after)
    bo.unfold("Samples: 30")
    bo.press("Run the study")
    error = bo.page.locator("[data-block='1']").locator(bo.error_at("data.samples"))
    expect(error).to_be_in_viewport()
    expect(bo.error_at("data.samples")).to_have_count(1)
    bo.check_page()


def test_a_double_click_acts_once_and_signing_out_reaches_every_tab(ana, server):
    with server.client(ana.token) as api:
        path = f"/jobs/{submit(api, ENDLESS)['id']}"
        try:
            ana.go(path)
            ana.button("Cancel").hover()
            # As slow as a person's, so that the second click meets the button that comes next.
            ana.page.mouse.down()
            ana.page.mouse.up()
            ana.button("Resume").hover()
            ana.page.mouse.down(click_count=2)
            ana.page.mouse.up(click_count=2)
            assert not any(url.endswith("/extend") for url in ana.requests)

            other = ana.page.context.new_page()
            other.goto(ana.page.url)
            expect(other.locator("header .badge")).to_have_text("Cancelled")
            ana.press("Sign out")
            expect(other.locator("h1")).to_have_text("Sign in")
        finally:
            api.delete(f"/v1{path}")


def test_names_stay_text(ana, tmp_path):
    counts, sheet = pilot_frames()
    counts.columns = sheet["sample"] = [f"<b>{name}</b>" for name in counts]
    sheet["condition"] = sheet["condition"].replace("treated", NASTY)
    counts.to_csv(tmp_path / "<i>细胞.csv")
    sheet.to_csv(tmp_path / "samples.csv", index=False)
    markup = ana.page.locator("main :is(script, img, b, i)")

    ana.go("/compare")
    ana.drop(tmp_path / "<i>细胞.csv", tmp_path / "samples.csv")
    ana.press("Read the files")
    ana.press("Use these classes")
    ana.sees(f"{NASTY} (12) against control (12)")
    expect(ana.page.locator("main")).to_contain_text("<b>s0</b>")
    expect(markup).to_have_count(0)
    ana.press("Continue")
    ana.field("Study name").fill(NASTY)
    ana.set_replicates(2)
    ana.run()
    expect(ana.page.locator("h1")).to_have_text(NASTY)
    expect(ana.page.locator(".headline")).to_contain_text(NASTY)
    expect(markup).to_have_count(0)
    ana.press("More downloads")
    assert "α-细胞" in ana.download("Summary").suggested_filename
    for page in ("/jobs", "/datasets"):
        ana.go(page)
        expect(ana.page.locator(".card.list")).to_contain_text(NASTY)
        expect(markup).to_have_count(0)


def test_a_wrong_token_leads_back_to_signing_in(visit, server):
    guest = visit(server, token=None)
    guest.foresee("401")
    guest.field("Token or sign-in link").fill("wrong 细胞")
    guest.press("Sign in")
    guest.sees("That token is not valid")
    guest.field("Token or sign-in link").fill(f"{server.url}/#token={server.new_user('guest')}")
    guest.press("Sign in")
    guest.follow("Jobs")
    guest.sees("No jobs yet")
    guest.press("Sign out")
    guest.page.reload()
    expect(guest.page.locator("h1")).to_have_text("Sign in")
