"""Following, filtering and managing a job."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from support.servers import ENDLESS, TINY, run_job, submit
from support.visitor import PHONE
from tests.end_to_end.http.common import changed, resampling, upload
from tests.end_to_end.labs import pilot_frames


def means_of(reader):
    return [float(cell.split("%")[0]) / 100 for cell in reader.column("Mean").all_inner_texts()]


def test_a_large_study_is_one_request_and_its_view_is_a_link(visit, server, api):
    spec = api.get("/v1/presets/ghaffari-2013").json()["spec"]
    spec["data"] |= {"genes": 300, "high_variance_genes": 30}
    job = run_job(api, spec | {"replicates": 3, "evaluation": {"test_samples": 100}})
    assert job["scenarios"] == 162
    path = f"/v1/jobs/{job['id']}"
    reader = visit(server, server.token)
    reader.go(f"/jobs/{job['id']}")
    reader.wait_for_results()
    reader.check_page()
    calls = [urlsplit(url).path.rpartition("/")[2] for url in reader.requests if f"{path}/" in url]
    assert calls == ["spec", "explorer"]

    chosen = {"Samples": "60", "Reads per sample": "1K–50K", "Correlation": "0.4", "Noise": "0.05"}
    for title, text in (chosen | {"Classifier": "knn"}).items():
        reader.filter(title).select_option(label=text)
    query = "samples=60&reads=1K-50K&correlation=0.4&noise=0.05&classifier=knn"
    rows = {row["selection"]: row["mean"] for row in api.get(f"{path}/summary?{query}").json()}

    def shows_the_choices():
        expect(reader.column("Pipeline")).to_have_text(["k-NN, t-test", "k-NN, true markers"])
        assert means_of(reader) == pytest.approx([rows["t-test"], rows["markers"]], abs=5.1e-4)
        for title, text in chosen.items():
            expect(reader.filter(title)).to_have_value(text)

    shows_the_choices()
    reader.page.reload()
    shows_the_choices()
    reader.follow("Datasets")
    expect(reader.page.locator("h1")).to_have_text("Datasets")
    reader.page.go_back()
    shows_the_choices()
    reader.press("As in the answer")
    expect(reader.filter("Samples")).to_have_value("180")


def test_charts_open_where_the_answer_is_and_can_be_read_by_keyboard(visit, server, api):
    job = run_job(api, changed(data={"noise": [0.9, 0.1, 0.5]}))
    reader = visit(server, server.token, viewport=PHONE)
    reader.go(f"/jobs/{job['id']}")
    reader.wait_for_results()
    reader.check_page()
    noise, mean = re.search(r"noise ([\d.]+\d).* error of (\S+%)", reader.headline()).groups()
    expect(reader.filter("Noise")).to_have_value(noise)
    expect(reader.column("Mean").first).to_contain_text(mean)

    rows = api.get(f"/v1/jobs/{job['id']}/summary", params={"noise": noise}).json()
    errors = {(row["classifier"], row["samples"]): f"{row['mean']:.1%}" for row in rows}
    reader.page.get_by_role("img", name="Error against samples").focus()
    for key, reading in [
        ("ArrowRight", f"LDA; 20 samples: {errors['lda', 20]}"),
        ("ArrowRight", f"LDA; 30 samples: {errors['lda', 30]}"),
        ("ArrowDown", f"k-NN; 30 samples: {errors['knn', 30]}"),
    ]:
        reader.page.keyboard.press(key)
        expect(reader.page.locator(".tip").first).to_have_text(reading)


def test_a_job_that_stopped_for_its_precision_says_so_and_extends(visit, server, api):
    job = run_job(api, changed(replicates=1000, precision=0.2, data={"samples": 20}))
    ran = job["progress"]["done"]
    assert ran < 500
    reader = visit(server, server.token)
    reader.go("/jobs")
    expect(reader.page.locator(".list li").first).to_contain_text(f"· {ran} replicates")
    reader.go(f"/jobs/{job['id']}")
    reader.wait_for_results()
    expect(reader.page.locator("header.heading")).to_contain_text(f"· {ran} replicates ·")
    reader.press("Extend")
    reader.sees(f"Each scenario has {ran} replicates.")
    reader.press("Extend the job")
    reader.sees(f"· {2 * ran} replicates ·")
    reader.wait_for_results()
    assert reader.column("Replicates").all_inner_texts() == [str(2 * ran)] * 2


def test_an_undefined_metric_gives_its_reason_and_no_table_is_empty(visit, server, api):
    # With as many neighbours as samples, k-NN always names the larger class.
    analysis = {"classifier": ["lda", {"name": "knn", "k": 21}], "class_weight": "none"}
    spec = {
        "seed": 1,
        "replicates": 3,
        "data": {"model": "negative-binomial", "genes": 30, "samples": 21, "class_share": 0.3},
        "analysis": analysis,
        "metrics": ["error", "ppv"],
    }
    path = f"/jobs/{run_job(api, spec)['id']}"
    reader = visit(server, server.token)
    reader.go(f"{path}?metric=ppv")
    reader.sees(re.compile("There is no PPV for “k-NN.*: no test sample is called positive."))
    expect(reader.column("Pipeline")).to_have_text(["LDA"])

    reader.press("More downloads")
    offered = reader.page.locator("dialog .row").first.get_by_role("button")
    expect(offered.first).to_be_visible()
    for name in offered.all_inner_texts():
        assert api.get(f"/v1{path}/{name.lower()}").json(), name


def test_an_evaluation_shows_its_owner_the_held_out_predictions(ana, visit, server):
    counts, sheet = pilot_frames(samples=30, genes=60)
    sheet.loc[0, "condition"] = "treated"
    files = {"counts": ("counts.csv", counts.to_csv()), "sheet": sheet.to_csv(index=False).encode()}
    with server.client(ana.token) as api:
        dataset = upload(api, files, label="condition")
        analysis = {"selection": "t-test", "features": [3, 8], "classifier": "lda"}
        path = f"/jobs/{run_job(api, resampling(dataset, replicates=60, analysis=analysis))['id']}"
        headline = api.get(f"/v1{path}/findings").json()["headline"]
        ana.go(path)
        ana.wait_for_results()
        assert f"of {headline['mean']:.1%} in telling" in ana.headline()
        ana.sees("These are plain means over the splits.")
        expect(ana.column("Mean").first).to_contain_text(f"{headline['uncorrected']:.1%}")
        expect(ana.column("Paired difference").last).to_have_text(re.compile(r"\(.+ to .+\)"))
        expect(ana.column("Sample", "wrong_samples").first).to_have_text("s0")
        for title in ("ROC curves", "Calibration", "against the number of genes"):
            expect(ana.plot(title)).to_be_visible()
        expect(ana.page.locator(".advice")).to_be_hidden()
        ana.check_page()

        api.put(f"/v1{path}/sharing", json={"shared": True})
        colleague = visit(server, server.new_user("onlooker"))
        colleague.go(path)
        colleague.wait_for_results()
        expect(colleague.page.get_by_text("A closer look")).to_be_hidden()
        expect(colleague.page.locator("main")).not_to_contain_text("s0")
        api.delete(f"/v1{path}")


def test_extend_share_copy_and_delete(ana, visit, server):
    with server.client(ana.token) as api:
        address = f"/jobs/{run_job(api, TINY)['id']}"
    ana.go(address)
    ana.press("Extend")
    ana.field("Replicates in all").fill("9")
    ana.check_page()
    ana.press("Extend the job")
    expect(ana.column("Replicates")).to_have_text(["9", "9"])

    colleague = visit(server, server.new_user("colleague"))
    colleague.foresee("404")
    colleague.go(address)
    colleague.sees("Not found")
    ana.press("Share")
    ana.press("Share the job")
    ana.sees("shared with the lab")
    colleague.page.reload()
    colleague.wait_for_results()
    expect(colleague.button("Delete")).to_be_hidden()
    colleague.follow("Copy as a new study")
    expect(colleague.field("Study name")).to_have_value("Copy of tiny")
    expect(colleague.field("Samples")).to_have_value("20, 30")

    ana.press("Delete")
    ana.press("Delete the job")
    ana.sees("No jobs yet")


def test_a_running_job_is_followed_across_a_restart(visit, start_server):
    server = start_server()
    with server.client() as api:
        job = submit(api, ENDLESS)
    watcher = visit(server, server.token)
    watcher.foresee("net::ERR_")
    watcher.go(f"/jobs/{job['id']}")
    watcher.sees("The answer so far")
    replicates = watcher.column("Replicates").first
    expect(replicates).to_be_visible()
    watcher.check_page()

    server.kill()
    watcher.sees("The server cannot be reached")
    start_server(port=server.port, token=server.token)
    expect(watcher.page.locator("#connection")).to_be_empty()
    expect(replicates).not_to_have_text(replicates.inner_text())
    place = watcher.button("Cancel").bounding_box()
    watcher.button("Cancel").dblclick(delay=200)
    watcher.sees("The job was cancelled")
    expect(watcher.page.locator("dialog")).to_have_count(0)
    watcher.page.mouse.click(place["x"] + 10, place["y"] + 10)  # too slow to count as double
    watcher.page.keyboard.press("Escape")
    assert not [url for url in watcher.requests if url.endswith("/extend")]
    watcher.press("Resume")
    expect(watcher.page.get_by_role("progressbar")).to_be_visible()


def test_failures_say_why_and_offer_a_way_on(visit, server, api, tiny_job):
    reader = visit(server, server.token)
    reader.foresee("500")
    job = api.get(tiny_job).json() | {"state": "failed", "error": "A worker ran out of memory."}
    reader.page.route(f"**{tiny_job}", lambda route: route.fulfill(json=job))
    reader.page.route(
        f"**{tiny_job}/explorer?*",
        lambda route: route.fulfill(status=500, json={"detail": "The reading broke."}),
        times=1,
    )
    reader.go(f"/jobs/{job['id']}")
    reader.sees("A worker ran out of memory.")
    expect(reader.button("Start afresh")).to_be_visible()
    reader.sees("The reading broke.")
    reader.check_page()
    reader.press("Try again")
    expect(reader.page.locator("tbody tr")).to_have_count(2)
