"""What `glyphwise train` is made of."""
