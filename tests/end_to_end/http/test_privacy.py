import io
import zipfile

import pypdf

from support.servers import run_job
from tests.end_to_end.labs import pilot_frames
from tests.service.cohort import dataset_spec

SECRETS = ("hiv_status", "seropositive", "patient")


def text_of(answer):
    if answer.content.startswith(b"%PDF"):
        return " ".join(p.extract_text() for p in pypdf.PdfReader(io.BytesIO(answer.content)).pages)
    if answer.content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(answer.content)) as archive:
            return str([(name, archive.read(name)) for name in archive.namelist()])
    return answer.text


def test_no_route_tells_a_colleague_of_the_sheets_other_columns(server):
    counts, sheet = pilot_frames(genes=520)
    counts.columns = sheet["sample"] = [f"patient{number}" for number in range(len(sheet))]
    sheet["hiv_status"] = sheet["condition"].map({"control": "none", "treated": "seropositive"})
    files = {"counts": ("c.csv", counts.to_csv()), "sheet": ("s.csv", sheet.to_csv(index=False))}
    ana, ben = (server.client(server.new_user(name)) for name in ("private", "curious"))
    with ana, ben:
        dataset = ana.post("/v1/datasets", files=files, data={"label": "condition"}).json()
        advice = {"metric": "error", "target_error": 0.3, "biology": ["hiv_status"]}
        spec = dataset_spec(dataset["id"], "pilot", replicates=20) | {"advice": advice}
        job = f"/v1/jobs/{run_job(ana, spec)['id']}"
        ana.put(f"{job}/sharing", json={"shared": True}).raise_for_status()
        assert "hiv_status" in ana.get(f"{job}/spec").text

        routes = ana.get("/openapi.json").json()["paths"]
        paths = [path.replace("/v1/jobs/{job_id}", job) for path in routes if "get" in routes[path]]
        paths += [f"{job}/{table}" for table in ana.get(f"{job}/tables").json()["tables"]]
        answers = {
            path: ben.get(path) for path in paths if "{" not in path and "schema" not in path
        }
        # The page sends its empty box, and a right guess must get the same answer as a wrong one.
        for guess in (None, "hiv_status", "age"):
            asked = {"metric": "error", "budget": 9000, "biology": guess}
            answers[guess or "asking"] = ben.post(f"{job}/advice", json=asked)
        ana.delete(job).raise_for_status()
        ana.delete(f"/v1/datasets/{dataset['id']}").raise_for_status()
    assert answers[f"{job}/results.zarr.zip"].is_success
    assert answers["asking"].json()["verdict"] == "recommended"
    assert answers["asking"].json() == answers["hiv_status"].json() == answers["age"].json()
    told = [(path, word) for path in answers for word in SECRETS if word in text_of(answers[path])]
    assert told == []
