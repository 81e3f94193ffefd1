"""Building blocks for showing objects at the prompt and in notebooks, at a bounded size."""
