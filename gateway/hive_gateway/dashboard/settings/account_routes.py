from hive_gateway.dashboard.settings.tab import plain_tab

nav, router = plain_tab("Account", "account", 90)
