"""Training the default model, from nothing or from another default model."""
