"""A build system for LLM-judge scores. The public API is listed in `__init__.pyi`; everything else is private."""

import lazy_loader

# Each name is imported on first use, so that `traitgraph --help` does not wait for the database driver.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
