"""Live chat over HTTP: the routes, their guard and the page. See docs/developers/serve.md."""
