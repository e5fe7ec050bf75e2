"""Agents, chats, runs and subagents."""
