import pytest

from support.running import ADMIN, service_in


@pytest.fixture(scope="package")
def running_service(tmp_path_factory):
    with service_in(tmp_path_factory.mktemp("service"), workers=2, bundle_seconds=0.1) as service:
        yield service


@pytest.fixture
def service(running_service):
    """A service with two workers, short bundles, and no jobs or datasets."""
    yield running_service
    for job in running_service.jobs.page(ADMIN).items:
        running_service.jobs.delete(ADMIN, job.id)
    for dataset in running_service.datasets.page(ADMIN).items:
        running_service.datasets.delete(ADMIN, dataset.id)
