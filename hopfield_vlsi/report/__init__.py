"""Pages, figures and animations as files."""
