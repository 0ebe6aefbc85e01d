"""InkReader: a transformer that encodes only the cells of a picture that hold ink."""
