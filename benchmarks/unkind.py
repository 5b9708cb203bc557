"""Time one user's small requests beside another's unkind ones, on one worker of 1 GB."""

import argparse
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.server import peak_megabytes
from benchmarks.tables import print_table
from support.servers import Server, processes_of
from support.unkind import CASES, Unkind, bystander_seconds, seconds_until_idle

_MOST_SECONDS_TO_FREE = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[case.__name__ for case in CASES])
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        server = Server(folder / "data", workers=1, worker_memory="1GB", max_disk="100MB")
        try:
            rows = _rows(server, folder, [c for c in CASES if not only or c.__name__ in only])
        finally:
            server.stop()
    print_table("A bystander's seconds beside unkind requests", rows)
    if not all(row.get("within bounds", True) for row in rows):
        raise SystemExit(
            "A bound was passed: three times as long as alone plus 5 s, or 5 s to free."
        )


def _rows(server: Server, folder: Path, cases: list) -> list[dict[str, object]]:
    unkind, pid = Unkind(server, folder), server.process.pid
    with server.client(server.new_user("bystander")) as api:
        bystander_seconds(api, folder)  # loads the libraries
        alone = bystander_seconds(api, folder)
        rows: list[dict[str, object]] = [{"beside": "Nothing", **alone}]
        for case in cases:
            Path(f"/proc/{pid}/clear_refs").write_text("5")  # forget the peak so far
            case(unkind)
            time.sleep(1)
            beside = bystander_seconds(api, folder)
            helper = max(map(peak_megabytes, processes_of("helper", pid)))
            start = time.monotonic()
            unkind.stop()
            freed = time.monotonic() - start + seconds_until_idle(server)
            unkind.delete_jobs()
            is_prompt = all(beside[name] <= 3 * alone[name] + 5 for name in alone)
            rows.append(
                {"beside": case.__doc__, **beside, "freed": freed}
                | {"API, MB": peak_megabytes(psutil.Process(pid)), "largest helper, MB": helper}
                | {"within bounds": is_prompt and freed <= _MOST_SECONDS_TO_FREE}
            )
    return rows


if __name__ == "__main__":
    main()
