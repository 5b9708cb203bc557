import shutil

import pytest

from support.visitor import Visitor, launched


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running, which other modules' tests must not meet."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed; on Debian, `apt-get install chromium`")
    with launched(chromium) as browser:
        yield browser


def _without_timing(route):
    route.continue_(url=f"{route.request.url}?measure=false")


@pytest.fixture
def visit(browser, request):
    """Open browser windows that know nothing yet. None may log an error or leave its server."""
    visitors = []

    def open_window(server, token, **options):
        visitors.append(Visitor(browser, server, token, **options))
        if getattr(request.module, "SPARE_THE_WORKERS", False):
            visitors[-1].page.route("**/v1/estimates", _without_timing)
        return visitors[-1]

    yield open_window
    for visitor in visitors:
        visitor.page.context.close()
    for visitor in visitors:
        assert visitor.errors == []
        assert [url for url in visitor.requests if visitor.url not in url] == []


@pytest.fixture
def ana(visit, server, request):
    """A new user of the shared server, signed in by her link."""
    return visit(server, server.new_user(f"ana-{request.node.name[-40:]}"))
