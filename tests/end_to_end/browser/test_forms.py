"""Mistakes are explained where they were made, and names stay text."""

import pandas as pd
from playwright.sync_api import expect

from tests.end_to_end.labs import pilot_frames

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


def test_a_target_is_checked_before_the_job_runs(ana):
    ana.go("/simulate/no-pilot")
    for typed, complaint in (("0.1", "Write 10 for 10%"), ("150", "below 100")):
        ana.field("Target (%)").fill(typed)
        ana.press("Run the study")
        expect(ana.page.locator("[data-path=target_error]")).to_contain_text(complaint)
        expect(ana.field("Target (%)")).to_be_focused()
    assert not any(url.endswith("/v1/jobs") for url in ana.requests)


def test_a_folder_is_read_and_a_refusal_opens_the_option_it_names(ana, tmp_path):
    ana.foresee("422")
    counts, sheet = pilot_frames(samples=12)
    (folder := tmp_path / "run").mkdir()
    for name in counts:
        counts[name].to_csv(folder / f"{name}.txt", sep="\t", header=False)
    sheet[sheet["sample"] != "s3"].to_csv(folder / "samples.csv", index=False)
    (folder / ".DS_Store").write_text("not counts")
    ana.go("/plan")
    ana.drop(folder)
    ana.sees("12 files")
    ana.press("Read the files")
    ana.sees("“Samples to leave out”")
    ana.field("Samples to leave out").fill("s3")
    ana.press("Read the files")
    expect(ana.page.locator(".facts")).to_contain_text("Samples11Genes150")


def test_only_the_counts_are_taken_from_a_counting_programs_files(ana, tmp_path):
    counts, sheet = pilot_frames(samples=12)
    for name in counts:
        (folder := tmp_path / "salmon" / name / "aux_info").mkdir(parents=True)
        (folder / "meta_info.json").write_text("{}")
        lengths = {"Length": 900, "EffectiveLength": 750.5, "TPM": 1.5}
        quant = pd.DataFrame(lengths | {"NumReads": counts[name]}).rename_axis("Name")
        quant.to_csv(folder.parent / "quant.sf", sep="\t")
    (tmp_path / "salmon/s0/quant.genes.sf").write_text("only one sample has this")
    sheet.to_csv(tmp_path / "salmon/samples.csv", index=False)
    star = [tmp_path / f"metastasis_{end}" for end in ("ReadsPerGene.out.tab", "Aligned.out.bam")]
    for file in star:
        file.touch()

    ana.go("/plan")
    ana.drop(*star)
    expect(ana.page.locator(".chosen li")).to_contain_text(["ReadsPerGene"])
    ana.press("Remove")
    ana.drop(tmp_path / "salmon")
    ana.press("Read the files")
    expect(ana.page.locator(".facts")).to_contain_text("Samples12Genes150")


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
