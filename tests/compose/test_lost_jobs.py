"""Redis and workers may fail at any moment. No job is lost, and no finished step is repeated."""

import pytest

from tests.compose.stack import docker
from tests.fakes.recording_server import Received
from tests.fakes.scripted_model import Prompt
from tests.support.api import eventually, unique

pytestmark = [pytest.mark.compose, pytest.mark.timeout(1200)]


@pytest.fixture(scope="module")
def stack(new_stack):
    return new_stack().up()


@pytest.fixture(scope="module")
def jobs(stack):
    return Jobs(stack.owner, stack.fake("two-step-model"))


class Jobs:
    def __init__(self, owner, model):
        self.owner, self.model = owner, model
        self.agent = owner.new_agent(model.url)

    def spawn(self, kind):
        """Three jobs' tasks, by their ids."""
        tasks = [unique(kind) for _ in range(3)]
        return {self.owner.call("subagents.spawn", task=task, agent=self.agent)["jobId"]: task for task in tasks}

    def steps_asked(self, task):
        prompts = [Prompt(Received(**request)) for request in self.model.received() if request["body"]]
        return [len(prompt.results) + 1 for prompt in prompts if prompt.task == task]

    def assert_done(self, spawned, steps_asked=(1, 2)):
        for id, task in spawned.items():
            assert self.owner.job(id, "done", seconds=120)["result"] == task
            assert self.steps_asked(task) == list(steps_asked)
            calls = self.owner.call("activity.list", caller=f"run:{id}")["calls"]
            assert [call["status"] for call in calls if call["action"] == "brain.save"] == ["done"]


def redis(stack, *command):
    password = stack.exec("work", "cat", "/hive/private/work/broker.password").stdout
    return stack.exec("redis", "env", f"REDISCLI_AUTH={password}", "redis-cli", *command).stdout.strip()


def test_emptying_redis_with_jobs_queued(stack, jobs):
    stack.compose("stop", "worker")
    spawned = jobs.spawn("emptied")
    eventually(lambda: int(redis(stack, "llen", "agents")) >= len(spawned))
    assert redis(stack, "flushall") == "OK"
    stack.compose("start", "worker")
    jobs.assert_done(spawned)


def test_restarting_redis(stack, jobs):
    stack.compose("restart", "redis")
    jobs.assert_done(jobs.spawn("restarted"))
    stack.wait_until_healthy()


def test_while_redis_is_down_queued_work_turns_health_red(stack, jobs):
    stack.compose("kill", "redis")
    spawned = jobs.spawn("waited")
    eventually(lambda: not stack.health()["parts"]["work"], 90)
    assert stack.anonymous.get("/health").status_code == 503
    assert stack.exec("work", "hive-healthcheck", "work", check=False).returncode == 1
    assert {stack.owner.call("subagents.check", jobId=id)["status"] for id in spawned} == {"queued"}
    stack.compose("start", "redis")
    jobs.assert_done(spawned)
    stack.wait_until_healthy()


def test_a_second_worker_takes_over_from_one_that_is_killed_mid_run(stack, jobs):
    [first] = stack.containers("worker")
    spawned = jobs.spawn("hold")
    eventually(lambda: all(jobs.steps_asked(task) == [1, 2] for task in spawned.values()))
    stack.compose("up", "--detach", "--no-deps", "--no-recreate", "--scale", "worker=2", "worker")
    [second] = [worker["Id"] for worker in stack.containers("worker") if worker["Id"] != first["Id"]]
    eventually(lambda: docker("exec", second, "hive-healthcheck", "worker", check=False).returncode == 0)

    docker("kill", first["Id"])
    eventually(lambda: all(len(jobs.steps_asked(task)) > 2 for task in spawned.values()), 90)
    jobs.model.control.post("/release")
    jobs.assert_done(spawned, steps_asked=(1, 2, 2))  # Only the step that was cut off is asked for again.
