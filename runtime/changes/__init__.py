"""Changes to files: finding them, naming their authors, blaming lines, and undoing them."""
