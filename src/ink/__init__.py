"""From a file or an array to the inked cells that InkReader encodes."""
