"""A session as a document: Markdown, or one HTML file."""
