"""What a result says, as a page, and that page on the terminal, as HTML and in a notebook."""
