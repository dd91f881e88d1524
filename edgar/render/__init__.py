"""Text for people to read: exports, cards, charts and themes."""
