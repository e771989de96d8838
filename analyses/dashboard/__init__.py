"""The Dash pages: one to explore a result in, and one to compare analyses."""
