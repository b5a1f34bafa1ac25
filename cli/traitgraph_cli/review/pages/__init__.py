"""One module for each screen. A page reads its address, calls the public API, and fills the template of its name."""
