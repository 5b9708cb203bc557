from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_addoption(parser):
    parser.addoption("--seeds", type=int, default=1, help="how many seeds `any_seed` takes")


def pytest_generate_tests(metafunc):
    """A statistical test takes `any_seed` to say that it should pass whatever the seed."""
    if "any_seed" in metafunc.fixturenames:
        seeds = range(metafunc.config.getoption("seeds"))
        metafunc.parametrize("any_seed", seeds, scope="module")  # so that fixtures can take it


@pytest.fixture
def any_seeds(any_seed):
    """`any_seeds(n)` is a range of n seeds or replicates, which no other `any_seed` shares."""
    return lambda count: range(count * any_seed, count * (any_seed + 1))


@pytest.fixture(scope="session", autouse=True)
def _one_thread():
    """As on the workers: BLAS rounds differently on several threads."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public cohorts and format examples."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs ../shared/data, which is not part of this repository")
    return SHARED / "data"


@pytest.fixture(scope="session")
def r_values():
    """The folder of values from R's packages."""
    return Path(__file__).parent / "r_values"
