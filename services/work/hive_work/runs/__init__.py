"""Runs: the job row behind every chat turn and subagent."""
