"""What every page shares: the templates, and figures that are embedded in the page."""

import base64
import io
import warnings
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import style
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from agrupa import __version__
from agrupa.report.style import group_colours
from agrupa.report.wording import elided, fine_percent, percent

_templates = Environment(
    loader=PackageLoader("agrupa.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["colour"] = lambda label: to_hex(group_colours(label).tolist())
_templates.filters["thousands"] = "{:,}".format
_templates.filters["percent"] = percent
_templates.filters["fine_percent"] = fine_percent
_templates.filters["elided"] = elided


# Decorates each function that draws for a page, so that the user's Matplotlib settings have no say in it.
page_style = style.context(["default", {"svg.fonttype": "none", "svg.hashsalt": "agrupa"}])


def render(template: str, **values: Any) -> str:
    """Fill a template of ``report/templates``, which should extend ``base.html``. All values are escaped."""
    return _templates.get_template(template).render(version=__version__, **values)


def new_figure(width: float = 8, height: float = 5) -> Figure:
    return Figure((width, height), layout="constrained")


def image_source(figure: Figure) -> str:
    """The figure as the ``src`` of an image. Text stays text, so the browser's fonts show any script."""
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(picture, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
