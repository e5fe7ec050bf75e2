"""A whole run whose model answers at once: queue, worker, tool listing, one model call and the result."""

from tests.benchmarks.load import median_seconds
from tests.benchmarks.usage import pss_mib
from tests.fakes.scripted_model import ScriptedModel


def measure_agent_run(hive, report):
    with ScriptedModel() as model:
        agent = hive.owner.new_agent(model.url)

        def run():
            job = hive.owner.call("subagents.run", task="Say OK.", agent=agent)
            assert job["result"] == "OK", job

        report.figure("One-step agent run, p50", median_seconds(run, 30) * 1000, "ms")
    report.figure("Memory after those runs (PSS)", pss_mib(hive.processes()), "MiB")
