"""Live chat over HTTP: the routes, their guard, and the SQLite store. See docs/serve.md."""
