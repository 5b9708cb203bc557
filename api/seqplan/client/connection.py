"""Calls to one server, repeated while it restarts."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

import httpx2

from seqplan.client.errors import BY_STATUS, InputError, SeqplanError, ServerError, UnreachableError

Result = TypeVar("Result")

# A server that has never answered is more likely misnamed than restarting.
_FIRST_CONTACT_SECONDS = 2.0
_PASSING_STATUSES = (502, 503, 504)
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_PAGE = 200


def path_of(*segments: object) -> str:
    """Join a path under /v1 in which no id or name can be taken for more than one segment."""
    if lost := [str(segment) for segment in segments if str(segment) in ("", ".", "..")]:
        raise InputError(f"{lost[0]!r} is not an id or a name")
    return "/v1/" + "/".join(quote(str(segment), safe="") for segment in segments)


class Connection:
    """An address, a token, and how long to keep trying."""

    def __init__(
        self,
        url: str,
        token: str | None,
        timeout: float,
        patience: float,
        transport: httpx2.BaseTransport | None,
    ) -> None:
        self.url = url.rstrip("/")
        self._patience = patience
        self._has_answered = False
        if token and not (token.isascii() and token.isprintable()):
            raise InputError("the token holds characters that no token has; copy it again")
        try:
            address = urlsplit(url)
            if address.scheme not in ("http", "https") or not address.hostname:
                raise ValueError
            self._http = httpx2.Client(
                base_url=self.url,
                headers={"Authorization": f"Bearer {token}"} if token else {},
                timeout=httpx2.Timeout(timeout, connect=10),
                transport=transport,
                trust_env=address.hostname not in _LOOPBACK,  # never via a proxy to this machine
            )
        except (ValueError, httpx2.InvalidURL):
            example = "write it as http://host:8000"
            raise InputError(f"{url!r} is not a server's address; {example}") from None

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, repeatable: bool = True, **request: Any) -> Any:
        """Return the JSON answer. A call that is not `repeatable` is never sent twice."""

        def attempt() -> Any:
            response = self._checked(self._http.request(method, path, **request))
            try:
                return response.json() if response.content else None
            except ValueError:
                raise ServerError(f"{self.url} does not answer like a seqplan server") from None

        return self._persist(attempt, repeatable)

    def items(self, path: str, limit: int | None, **filters: Any) -> Iterator[dict[str, Any]]:
        """Yield a paged list's items."""
        offset = 0
        while limit is None or offset < limit:
            size = _PAGE if limit is None else min(_PAGE, limit - offset)
            page = self.call("GET", path, params={**filters, "limit": size, "offset": offset})
            yield from page["items"]
            offset += size
            if offset >= page["total"]:
                return

    def download(self, path: str, target: Path, **params: Any) -> Path:
        """Save an answer to a file, which appears only once it is whole."""
        if target.is_dir():
            raise InputError(f"{target} is a folder; give the name of a file")
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{target.name}.partial")

        def attempt() -> Path:
            with self._http.stream("GET", path, params=params) as response:
                self._checked(response)
                with partial.open("wb") as file:
                    file.writelines(response.iter_bytes())
            return partial.replace(target)

        try:
            return self._persist(attempt, repeatable=True)
        finally:
            partial.unlink(missing_ok=True)

    def _checked(self, response: httpx2.Response) -> httpx2.Response:
        self._has_answered = True
        if response.is_success:
            return response
        response.read()
        problem = {"status": response.status_code}
        if response.headers.get("content-type", "").startswith("application/problem+json"):
            problem |= response.json()
        plain = f"{self.url} answered {response.status_code} {response.reason_phrase}"
        raise BY_STATUS.get(response.status_code, ServerError)(
            str(problem.get("detail", plain)), problem
        )

    def _persist(self, attempt: Callable[[], Result], repeatable: bool) -> Result:
        failing_since, pause = None, 0.05
        while True:
            try:
                return attempt()
            except httpx2.TransportError as error:
                failure: SeqplanError = UnreachableError(f"cannot reach {self.url}: {error}")
                may_repeat = repeatable or isinstance(error, httpx2.ConnectError)
            except ServerError as error:
                failure, may_repeat = error, repeatable and error.status in _PASSING_STATUSES
            failing_since = failing_since or time.monotonic()
            patience = self._patience if self._has_answered else _FIRST_CONTACT_SECONDS
            if not may_repeat or time.monotonic() - failing_since >= min(patience, self._patience):
                raise failure
            time.sleep(pause)
            pause = min(2 * pause, 2.0)
