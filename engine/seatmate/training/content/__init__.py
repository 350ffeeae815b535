"""Training of the content model, which scores cold-start items from their metadata."""
