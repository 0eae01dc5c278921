"""The Python that Deckhand runs inside a sandbox."""
