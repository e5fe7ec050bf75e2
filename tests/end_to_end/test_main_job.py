from tests.fakes.main_job_model import main_job_script
from tests.fakes.recording_server import RecordingServer
from tests.support.main_job import run_main_job


def test_the_main_job_survives_kill_9_of_every_process(new_hive, model):
    hive = new_hive().start()
    model.script = main_job_script

    def crash_and_start():
        hive.crash()
        hive.start()

    with RecordingServer() as receiver:
        run_main_job(hive.owner, model.url, receiver.url, lambda: list(map(vars, receiver.received)), crash_and_start)
    assert len(model.received) == 4, "no model call is made twice, or while the run waits"
