from hive_gateway.dashboard.settings.tab import plain_tab

nav, router = plain_tab("Allowed hosts", "hosts", 40, hosts="network.list")
