"""What a command costs beyond starting Python."""

from tests.benchmarks.load import median_seconds


def measure_commands(hive, report):
    def seconds(*command):
        return median_seconds(lambda: hive.command(*command).check_returncode(), 9)

    bare = seconds("python", "-c", "pass")
    report.figure("Bare Python", bare, "s")
    report.figure("`hive --help`, beyond bare Python", seconds("hive", "--help") - bare, "s", at_most=0.25)
    report.figure("`hive call machine.info`, beyond bare Python", seconds("hive", "call", "machine.info") - bare, "s")
