"""The parts of the adapters to other frameworks, `natgrad.optuna` and `natgrad.gest`."""

from natgrad._integration.adapter import Adapter, import_what_fits

__all__ = ["Adapter", "import_what_fits"]
