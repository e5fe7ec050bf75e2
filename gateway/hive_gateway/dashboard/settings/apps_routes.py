from hive_gateway.dashboard.settings.tab import plain_tab

nav, router = plain_tab("Apps using HivemindOS", "apps", 10, apps="apps.list")
