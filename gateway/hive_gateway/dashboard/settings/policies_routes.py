from hive_gateway.dashboard.settings.tab import plain_tab

nav, router = plain_tab("Policies", "policies", 50, rules="policy.list", agents="agents.list")
