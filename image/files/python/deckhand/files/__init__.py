"""What the readers of every format share: their results, errors, limits and text decoding."""
