from hive_gateway.dashboard.settings.tab import plain_tab

nav, router = plain_tab("Shared env", "env", 30, env="env.list")
