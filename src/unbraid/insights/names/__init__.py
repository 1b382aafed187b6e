"""Finding people's names in text, however they are spelled, and putting others in their place."""
