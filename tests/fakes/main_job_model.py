"""The model of the main job. It knows no answer: what it sends, it has read in the brain."""

import re

from tests.fakes.scripted_model import Say, use


def main_job_script(prompt):
    results = prompt.results
    if not results:
        return Say(calls=[("brain_search", {"query": query}) for query in ("boiler warranty", "engineer phone")])
    if len(results) == 2:
        return Say(calls=[("brain_read", {"id": found["hits"][0]["id"]}) for found in results])
    if len(results) == 4:
        read = " ".join(" ".join(note["text"].split()) for note in results[2:])
        facts = {"warranty": re.search(r"ends on (.+?)\.", read)[1], "phone": re.search(r"number is (.+?)\.", read)[1]}
        return use("http_request", method="POST", url=re.search(r"http://\S+", prompt.task)[0], body=facts)
    return f"Sent. The reply was: {results[-1].get('body') or results[-1]}"
