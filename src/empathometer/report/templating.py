"""The one way in which pages are rendered: all text is escaped, and a missing name is an error."""

import jinja2


def for_package(package: str | None) -> jinja2.Environment:
    """The templates in a package's `templates` folder."""
    return jinja2.Environment(
        loader=jinja2.PackageLoader(str(package)),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
