"""The stages that every call passes: who, may, where, ask, reserve, run, record."""
