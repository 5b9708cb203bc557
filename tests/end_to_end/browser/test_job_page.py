"""Following, filtering and managing a job."""

from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from support.servers import ENDLESS, TINY, run_job, submit


def test_a_large_study_loads_only_what_it_shows(visit, server, api):
    spec = api.get("/v1/presets/ghaffari-2013").json()["spec"]
    spec["data"] |= {"genes": 300, "high_variance_genes": 30}
    job = run_job(api, spec | {"replicates": 3, "evaluation": {"test_samples": 100}})
    assert job["scenarios"] == 162
    path = f"/v1/jobs/{job['id']}"
    reader = visit(server, server.token)
    reader.go(f"/jobs/{job['id']}")
    reader.wait_for_results()
    reader.check_page()

    calls = [urlsplit(url) for url in reader.requests if f"{path}/" in url]
    tables = {call.path.rpartition("/")[2] for call in calls}
    assert tables == {"study", "spec", "answer", "summary", "densities", "ranks"}
    densities = [parse_qs(call.query) for call in calls if call.path.endswith("densities")]
    assert [len(query["scenario"]) for query in densities] == [1]

    chosen = {"samples": "60", "reads": "1K-50K", "correlation": "0.4", "classifier": "knn"}
    labels = ("Samples", "Reads per sample", "Correlation", "Classifier")
    for label, value in zip(labels, chosen.values(), strict=True):
        reader.field(label).select_option(label=value)
    reader.field("Noise").select_option(label="0.05")
    rows = api.get(f"{path}/summary", params=chosen | {"noise": 0.05}).json()
    means = sorted(row["mean"] for row in rows)
    shown = reader.page.locator("tbody td:nth-child(2)")
    expect(shown).to_have_text([f"{mean:.1%}" for mean in means])


def test_extend_share_copy_and_delete(ana, visit, server):
    with server.client(ana.token) as api:
        address = f"/jobs/{run_job(api, TINY)['id']}"
    ana.go(address)
    ana.press("Extend")
    ana.field("Replicates in all").fill("9")
    ana.check_page()
    ana.press("Extend the job")
    expect(ana.page.locator("tbody td:nth-child(5)")).to_have_text(["9", "9"])

    colleague = visit(server, server.new_user("colleague"))
    colleague.foresee("404")
    colleague.go(address)
    colleague.sees("Not found")
    ana.press("Share")
    ana.press("Share the job")
    ana.sees("shared with the lab")
    colleague.page.reload()
    colleague.wait_for_results()
    colleague.sees("keep to what the job’s owner asked")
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
    replicates = watcher.page.locator("tbody td:nth-child(5)").first
    expect(replicates).to_be_visible()
    watcher.check_page()

    server.kill()
    watcher.sees("The server cannot be reached")
    start_server(port=server.port, token=server.token)
    expect(watcher.page.locator("#connection")).to_be_empty()
    expect(replicates).not_to_have_text(replicates.inner_text())
    watcher.press("Cancel")
    watcher.sees("The job was cancelled")
    watcher.press("Resume")
    expect(watcher.page.get_by_role("progressbar")).to_be_visible()


def test_failures_say_why_and_offer_a_way_on(visit, server, api, tiny_job):
    reader = visit(server, server.token)
    reader.foresee("500")
    job = api.get(tiny_job).json() | {"state": "failed", "error": "A worker ran out of memory."}
    reader.page.route(f"**{tiny_job}", lambda route: route.fulfill(json=job))
    reader.page.route(
        f"**{tiny_job}/summary?*",
        lambda route: route.fulfill(status=500, json={"detail": "The summary broke."}),
        times=1,
    )
    reader.go(f"/jobs/{job['id']}")
    reader.sees("A worker ran out of memory.")
    expect(reader.button("Start afresh")).to_be_visible()
    reader.sees("The summary broke.")
    reader.check_page()
    reader.press("Try again")
    expect(reader.page.locator("tbody tr")).to_have_count(2)
