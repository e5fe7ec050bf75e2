"""Runs in a container, on the standard library alone: `python -m tests.compose.fake_servers ROLE`."""

import sys
import threading

from tests.fakes.main_job_model import main_job_script
from tests.fakes.recording_server import RecordingServer, Reply
from tests.fakes.scripted_model import ScriptedModel, use


class TwoStepModel(ScriptedModel):
    """Saves a note, then answers with the task. A task that starts with "hold" waits there for `POST /release`."""

    def __init__(self, address):
        self.released = threading.Event()
        super().__init__(self.next_step, address)

    def next_step(self, prompt):
        if not prompt.results:
            return use("brain_save", title=prompt.task, text="The first step.")
        if prompt.task.startswith("hold"):
            self.released.wait()
        return prompt.task

    def answer(self, request):
        if request.path != "/release":
            return super().answer(request)
        self.released.set()
        return Reply()


ROLES = {
    "receiver": lambda address: RecordingServer(address=address),
    "main-job-model": lambda address: ScriptedModel(main_job_script, address),
    "two-step-model": TwoStepModel,
}

if __name__ == "__main__":
    ROLES[sys.argv[1]](("0.0.0.0", 8000))
    threading.Event().wait()
