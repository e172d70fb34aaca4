"""The release. It stands apart from the package's top, which is above every layer."""

__version__ = "2.0.0"
