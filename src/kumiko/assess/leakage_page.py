# SPDX-License-Identifier: Apache-2.0
"""A leakage report as one HTML page that needs no other file."""

import base64
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure


def render(report: Mapping[str, Any], build: str) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["count"] = "{:,}".format
    plot = base64.b64encode(_plot(report)).decode()
    return environment.get_template("leakage.html.jinja").render(report, build=build, plot=plot)


def _plot(report: Mapping[str, Any]) -> bytes:
    """One strip for each part of the core: its largest |t| in each cycle."""
    parts, limit = report["t_by_cycle"], report["threshold"]
    figure = Figure(figsize=(11, 1.1 * len(parts) + 0.6), layout="constrained")
    strips = figure.subplots(len(parts), sharex=True, sharey=True, squeeze=False)[:, 0]
    for strip, (part, values) in zip(strips, parts.items(), strict=True):
        strip.plot(values, linewidth=0.5, color="#d55e00" if max(values) > limit else "#0072b2")
        strip.axhline(limit, linewidth=0.8, linestyle="--", color="black")
        strip.set_ylabel(part, rotation=0, horizontalalignment="right")
    strips[-1].set_yscale("symlog", linthresh=10)
    strips[-1].set(xlabel="cycle", xlim=(0, report["cycles"]))
    strips[-1].set_ylim(0, 1.3 * max(limit, report["max_t"]))
    content = io.BytesIO()
    figure.savefig(content, format="png", dpi=110)
    return content.getvalue()
