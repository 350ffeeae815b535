"""Model fitting. `pipeline` runs the steps in order, and `content` fits the cold-start model."""
