"""Collects the figures, and prints them as plain or Markdown tables."""

import os
import platform
import sys

import psutil


class Report:
    def __init__(self):
        self.speeds, self._figures, self._notes = {}, [], []
        self._load = os.getloadavg()[0]

    def speed(self, name, speed):
        self.speeds[name] = speed
        _progress(name)

    def figure(self, name, value, unit, at_most=None, at_least=None):
        target = verdict = ""
        if limit := at_most or at_least:
            target = f"{'at most' if at_most else 'at least'} {_amount(limit, unit)}"
            verdict = "yes" if (value <= limit if at_most else value >= limit) else "no"
        self._figures.append((name, _amount(value, unit), target, verdict))
        _progress(name)

    def note(self, text):
        self._notes.append(text)

    def text(self, markdown):
        speeds = [
            (name, _amount(speed.p50_ms, "ms"), _amount(speed.per_second, ""), _amount(speed.cpu_ms, "ms"))
            for name, speed in self.speeds.items()
        ]
        machine = (
            f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores, "
            f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Python {platform.python_version()}. "
            f"Load average before the run: {self._load:.1f}."
        )
        tables = [
            [("Call", "p50, 1 client", "Calls/s, 32 clients", "Server CPU a call"), *speeds],
            [("Figure", "Measured", "Target", "Met"), *self._figures],
        ]
        return "\n\n".join([machine, *(_table(rows, markdown) for rows in tables if rows[1:]), *self._notes])


def _amount(value, unit):
    if value is None:
        return ""
    digits = f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 1 else f"{value:.2g}"
    return f"{digits}{unit}" if unit[:1] in ("", "×", "%") else f"{digits} {unit}"


def _table(rows, markdown):
    if markdown:
        return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ("---", "---:", "---:", "---:"), *rows[1:]])
    rows = [[cell.replace("`", "") for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("   ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip() for name, *cells in rows)


def _progress(name):
    print(f"Measured: {name.replace('`', '')}", file=sys.stderr)
