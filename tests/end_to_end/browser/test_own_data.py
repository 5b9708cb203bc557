"""From a lab's files to the samples of its study."""

import os

import pandas as pd
from playwright.sync_api import expect

from support.servers import submit
from tests.end_to_end.labs import pilot_frames, write_pilot

SPARE_THE_WORKERS = True


def write_quant(counts, file):
    file.parent.mkdir(parents=True, exist_ok=True)
    lengths = {"Length": 900, "EffectiveLength": 750.5, "TPM": 1.5}
    pd.DataFrame(lengths | {"NumReads": counts}).rename_axis("Name").to_csv(file, sep="\t")
    return file


def save_later(frame, file):
    """A browser tells that a file has changed by its time, in whole seconds on some disks."""
    later = file.stat().st_mtime + 5
    frame.to_csv(file)
    os.utime(file, (later, later))


def upload(api, counts, sheet, **options):
    files = {"counts": ("counts.csv", counts.to_csv()), "sheet": sheet.to_csv(index=False).encode()}
    return api.post("/v1/datasets", files=files, data=options).raise_for_status().json()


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
    ana.press("Add s3 to “Samples to leave out”")
    ana.press("Read the files")
    expect(ana.page.locator(".facts")).to_contain_text("Samples11Genes520")


def test_only_the_counts_are_taken_from_a_counting_programs_files(ana, tmp_path):
    counts, sheet = pilot_frames(samples=12)
    for name in counts:
        (folder := tmp_path / "salmon" / name / "aux_info").mkdir(parents=True)
        (folder / "meta_info.json").write_text("{}")
        write_quant(counts[name], folder.parent / "quant.sf")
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
    expect(ana.page.locator(".facts")).to_contain_text("Samples12Genes520")


def test_a_refused_file_can_be_corrected_or_replaced(ana, tmp_path):
    ana.foresee("422")
    counts, _ = pilot_frames(samples=12)
    files = ana.page.locator("[data-path=counts] li")
    for name in ("picked.csv", "dropped.csv"):
        (counts - 1000).to_csv(tmp_path / name)
    ana.go("/plan")
    ana.choose(tmp_path / "picked.csv")
    ana.press("Read the files")
    expect(ana.error_at("counts")).to_contain_text("negative")
    save_later(counts - 999, tmp_path / "picked.csv")
    ana.press("Read the files")
    expect(ana.error_at("counts")).to_contain_text("picked.csv has been changed")

    ana.drop(tmp_path / "dropped.csv")
    ana.sees("The earlier picked.csv was replaced")
    expect(files).to_have_count(1)
    ana.press("Read the files")
    expect(ana.error_at("counts")).to_contain_text("negative")
    save_later(counts, tmp_path / "dropped.csv")
    ana.press("Read the files")
    expect(ana.page.locator(".facts")).to_contain_text("Samples12Genes520")
    ana.page.go_back()
    expect(files).to_contain_text(["dropped.csv"])


def test_files_of_one_name_are_all_kept_and_a_forgotten_sheet_is_added(ana, tmp_path):
    counts, sheet = pilot_frames(samples=6)
    sheet.to_csv(tmp_path / "samples.csv", index=False)
    ana.go("/plan")
    for name in counts:
        ana.choose(write_quant(counts[name], tmp_path / name / "quant.sf"))
    ana.choose(tmp_path / "s0/quant.sf")
    ana.sees("1 file chosen again")
    ana.press("Read the files")
    expect(ana.error_at("counts")).to_contain_text("Name the sample of each")
    ana.check_page()
    for number, name in enumerate(counts):
        ana.field("Sample of quant.sf").nth(number).fill(name)
    ana.field("Dataset name").fill("Liver")
    ana.press("Read the files")

    ana.sees("No column divides the samples")
    ana.page.reload()
    ana.field("Choose the sheet").set_input_files(tmp_path / "samples.csv")
    ana.press("Read the sheet")
    ana.press("Use these classes")
    ana.sees("treated (3) against control (3)")
    ana.follow("Datasets")
    expect(ana.page.locator(".list strong")).to_have_text(["Liver"])


def test_a_workbook_is_both_counts_and_sheet(ana, tmp_path):
    counts, sheet = pilot_frames(samples=12)
    with pd.ExcelWriter(tmp_path / "samples.xlsx") as book:
        counts.to_excel(book, sheet_name="counts")
        sheet.to_excel(book, sheet_name="samples", index=False)
    ana.go("/compare")
    ana.drop(tmp_path / "samples.xlsx")
    ana.press("Read the files")
    expect(ana.field("Positive class")).to_have_value("treated")


def test_changing_the_classes_copies_and_deletes_nothing(visit, server):
    counts, sheet = pilot_frames(classes=("unaffected", "affected", "affected", "carrier"))
    with server.client(server.new_user("colleague")) as theirs:
        dataset = upload(theirs, counts, sheet, name="Theirs")
        stored = set((server.data_dir / "store/datasets").iterdir())
        admin = visit(server, server.token)
        admin.go(f"/compare/{dataset['id']}")
        offered = ["unaffected (6 samples)", "affected (12 samples)", "carrier (6 samples)"]
        for name in offered:
            expect(admin.field(name)).to_be_checked()
        expect(admin.field("Positive class")).to_be_hidden()
        links = []
        for positive, size in (("affected", 12), ("carrier", 6), ("affected", 12)):
            for name in offered[1:]:
                admin.field(name).set_checked(name.startswith(positive))
            expect(admin.field("Positive class")).to_have_value(positive)
            admin.press("Use these classes")
            admin.sees(f"{positive} ({size}) against unaffected (6)")
            links.append(admin.page.url)
            admin.follow("Change")
        assert links[0] == links[2]
        assert set((server.data_dir / "store/datasets").iterdir()) == stored

        admin.follow("Datasets")
        rows = admin.page.locator(".list > li", has_text="Theirs")
        expect(rows).to_contain_text(["affected (12) against", "by colleague"])
        admin.button("Rename").first.click()
        admin.field("Dataset name").fill("Mine")
        admin.check_page()
        admin.press("Save the name")
        mine = admin.page.locator(".list > li", has_text="Mine")
        mine.get_by_role("button", name="Delete").click()
        admin.press("Delete the dataset")
        expect(mine).to_have_count(0)
        assert theirs.get("/v1/datasets").json()["items"] == [dataset]


def test_every_step_shows_the_samples_that_fewest_reads_leaves(ana, server):
    counts, sheet = pilot_frames()
    counts[["s0", "s1", "s3", "s5"]] //= 100
    with server.client(ana.token) as api:
        ana.go(f"/plan/{upload(api, counts, sheet, label='condition')['id']}")
    ana.sees("treated (12) against control (12)")
    ana.page.get_by_role("button", name="Set “Fewest reads” to").click()
    ana.field("Batch column").select_option("lane")
    ana.sees("treated (9) against control (11)")
    ana.page.reload()
    expect(ana.page.locator(".facts")).to_contain_text("Samples20 of 24")
    ana.check_page()
    ana.press("Continue")
    for text in ("treated (9) against control (11)", "4 of the 24 samples", "Batch column: lane"):
        ana.sees(text)
    ana.field("Cost per sample").fill("149.5")
    ana.page.go_back()
    expect(ana.field("Batch column")).to_have_value("lane")
    ana.field("Fewest reads").clear()
    ana.press("Continue")
    expect(ana.field("Cost per sample")).to_have_value("149.5")
    ana.sees("treated (12) against control (12)")


def test_a_question_about_a_pilot_is_answered_in_the_form(ana, server):
    ana.foresee("422")
    counts, sheet = pilot_frames(genes=40)
    sheet["site"] = sheet["condition"].map({"control": "north", "treated": "south"})
    with server.client(ana.token) as api:
        ana.go(f"/plan/{upload(api, counts, sheet, label='condition')['id']}/study")
    expect(ana.button("Add site to “Columns that are biology”")).to_be_visible()
    ana.check_page()
    ana.press("Set “Batch column” to site")
    ana.sees("Batch column: site")


def test_a_gene_list_and_a_scikit_learn_estimator_are_given_in_the_form(ana, server):
    ana.foresee("422")
    with server.client(ana.token) as api:
        ana.go(f"/plan/{upload(api, *pilot_frames(), label='condition')['id']}/study")
    ana.unfold("Classifiers and genes")
    ana.field("a fixed list").first.check()
    ana.field("Genes").fill("g1, g2, TP53")
    expect(ana.error_at("analysis.selection.genes")).to_contain_text("TP53")
    ana.field("Genes").fill("g1 g2")
    ana.field("scikit-learn").first.check()
    ana.field("BaggingClassifier").check()
    ana.field("LogisticRegression").uncheck()
    ana.field("Settings").fill('{"max_features": 1.0}')
    ana.page.reload()
    ana.unfold("Classifiers and genes")
    ana.check_page()
    for view in ("YAML", "Form", "YAML"):
        ana.press(view)
        expect(ana.button(view)).to_have_attribute("aria-pressed", "true")
    for text in ("genes: [g1, g2]", "estimator: BaggingClassifier", "max_features: 1.0"):
        assert text in ana.field("Spec").input_value()


def test_a_copy_keeps_its_prices_and_can_take_another_dataset(ana, server, tmp_path):
    ana.foresee("404")
    with server.client(ana.token) as api:
        dataset = upload(api, *pilot_frames(), label="condition")["id"]
        data = {"model": "pilot", "dataset": dataset, "samples": [30, 50]}
        advice = {"target_error": 0.07, "cost_per_donor": 9.5}
        job = submit(api, {"data": data, "advice": advice})
        api.post(f"/v1/jobs/{job['id']}/cancel")
        ana.go(f"/copy/{job['id']}")
        expect(ana.field("Target (%)")).to_have_value("7")
        api.delete(f"/v1/datasets/{dataset}").raise_for_status()
    ana.page.reload()
    ana.sees("has been deleted")
    ana.drop(*write_pilot(tmp_path, samples=16))
    for step in ("Read the files", "Use these classes", "Continue"):
        ana.press(step)
    expect(ana.field("Samples")).to_have_value("30, 50")
    expect(ana.field("Cost per donor")).to_have_value("9.5")
    ana.sees("treated (8) against control (8)")
