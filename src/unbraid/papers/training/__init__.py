"""Training the papers' models from recipes. `trainer.train` is the entry point."""
