"""Collects the figures, and prints them as plain or Markdown tables."""

import os
import platform
import sys

import psutil


class Report:
    def __init__(self, markdown):
        self.speeds, self._figures, self._notes, self._markdown = {}, [], [], markdown
        self._load = os.getloadavg()[0]

    def speed(self, name, speed):
        self.speeds[name] = speed
        self._progress(_speed_row(name, speed))

    def figure(self, name, value, unit, at_most=None, at_least=None):
        target = verdict = ""
        if limit := at_most or at_least:
            target = f"{'at most' if at_most else 'at least'} {_amount(limit, unit)}"
            verdict = "yes" if (value <= limit if at_most else value >= limit) else "no"
        self._figures.append((name, _amount(value, unit), target, verdict))
        self._progress(self._figures[-1])

    def note(self, text):
        self._notes.append(text)
        print(text, file=sys.stderr)

    def _progress(self, row):
        print(_markdown_row(row) if self._markdown else _table([row], False), file=sys.stderr)

    def text(self):
        speeds = [_speed_row(name, speed) for name, speed in self.speeds.items()]
        machine = (
            f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores, "
            f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Python {platform.python_version()}. "
            f"Load average before the run: {self._load:.1f}."
        )
        tables = [
            [("Call", "p50, 1 client", "Calls/s, 32 clients", "Server CPU a call"), *speeds],
            [("Figure", "Measured", "Target", "Met"), *self._figures],
        ]
        return "\n\n".join([machine, *(_table(rows, self._markdown) for rows in tables if rows[1:]), *self._notes])


def _speed_row(name, speed):
    return name, _amount(speed.p50_ms, "ms"), _amount(speed.per_second, ""), _amount(speed.cpu_ms, "ms")


def _amount(value, unit):
    if value is None:
        return ""
    if unit == "score":
        return f"{value:.4f}"
    digits = f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 1 else f"{value:.2g}"
    return f"{digits}{unit}" if unit[:1] in ("", "×", "%") else f"{digits} {unit}"


def _table(rows, markdown):
    if markdown:
        return "\n".join(map(_markdown_row, [rows[0], ("---", "---:", "---:", "---:"), *rows[1:]]))
    rows = [[cell.replace("`", "") for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("   ".join([name.ljust(first), *map(str.rjust, cells, widths)]).rstrip() for name, *cells in rows)


def _markdown_row(row):
    return f"| {' | '.join(row)} |"
