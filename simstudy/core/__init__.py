"""What the layers pass each other: options, draws, fits and errors."""
