import re

import skmanifoldcheck

project = "skmanifoldcheck"
release = skmanifoldcheck.__version__
copyright = "2027, the skmanifoldcheck developers"

extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["_build", "_templates", "examples"]
templates_path = ["_templates"]
html_theme = "furo"
default_role = "py:obj"

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
autodoc_typehints = "none"
autosummary_ignore_module_all = False
# The estimators have pages of their own.
autosummary_context = {
    "estimators": ", ".join(n for n in skmanifoldcheck.__all__ if n[0].isupper())
}
numpydoc_show_class_members = False
sphinx_gallery_conf = {
    "examples_dirs": "examples",
    "gallery_dirs": "auto_examples",
    "download_all_examples": False,
    "write_computation_times": False,
}


def escape_fitted_names(app, what, name, obj, options, lines):
    """In a shape such as (n_features_in_,), the last underscore is no link."""
    lines[:] = [re.sub(r"(?<=\w)_(?=[,)])", r"\\_", s) if " shape " in s else s for s in lines]


def setup(app):
    app.connect("autodoc-process-docstring", escape_fitted_names, priority=400)
