"""The call row, which is approval, intent, result and ledger entry in one."""
