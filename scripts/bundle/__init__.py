"""Makes an installed natgrad independent of the conda environment that it was built in."""


class Refusal(Exception):
    """The bundle would not run everywhere, or may not be handed on. The text says why."""
