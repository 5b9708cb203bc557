"""Prometheus metrics. They are public, so they name no user, job or dataset."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from seqplan_service.service import Service


class Metrics:
    def __init__(self, service: Service) -> None:
        self._service = service
        self.registry = CollectorRegistry()
        self._requests = Counter(
            "seqplan_requests", "Requests answered", ["call", "status"], registry=self.registry
        )
        self._seconds = Histogram(
            "seqplan_request_seconds", "Time taken to answer", ["call"], registry=self.registry
        )
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def count_request(self, call: str, status: int, seconds: float) -> None:
        self._requests.labels(call, status).inc()
        self._seconds.labels(call).observe(seconds)

    def collect(self) -> Iterator[Metric]:
        """Read the service's own figures, whenever Prometheus asks."""
        health = self._service.health()
        jobs = GaugeMetricFamily("seqplan_jobs", "Jobs in the catalogue", labels=["state"])
        for state, count in health.jobs.items():
            jobs.add_metric([state], count)
        yield jobs
        gauge, counter = GaugeMetricFamily, CounterMetricFamily
        yield gauge("seqplan_ready", "1 when jobs can advance", not health.problems)
        yield gauge("seqplan_workers", "Workers connected", health.workers)
        yield gauge("seqplan_busy_helpers", "Helpers at work", health.busy_helpers)
        yield gauge("seqplan_tasks_in_flight", "Tasks handed to Dask", health.tasks_in_flight)
        yield counter("seqplan_tasks_done", "Tasks finished", health.tasks_done)
        yield counter("seqplan_tasks_retried", "Tasks run again", health.tasks_retried)
        yield counter("seqplan_worker_seconds", "Time spent computing", health.worker_seconds)
