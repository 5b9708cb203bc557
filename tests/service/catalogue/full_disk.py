"""Delete a job and a token on a disk that is truly full. Run it in a mount namespace of its own."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from seqplan_service.errors import UnavailableError
from seqplan_service.users import Users
from support.running import ANA, service_in, spec


def fill_up(folder):
    with suppress(OSError), (folder / "filler").open("ab", buffering=0) as file:
        while True:
            file.write(bytes(2**16))


def main(folder):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", folder], check=True)
    with service_in(folder, workers=0) as service:
        users = Users(service.database, service.reserve, "secret")
        token = users.create_token(ANA)
        for job in [service.jobs.submit(ANA, spec()) for _ in range(2)]:
            service.database.erase_log()
            fill_up(folder)
            with pytest.raises(UnavailableError, match="full"):
                service.jobs.submit(ANA, spec())
            service.jobs.delete(ANA, job.id)
        assert service.jobs.page(ANA).total == 0

        service.database.erase_log()
        fill_up(folder)
        users.revoke(token.id)
        assert (users.holder(token.token), users.tokens()) == (None, [])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
