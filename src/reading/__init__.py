"""The reading engine. It needs no torch: a back end supplies the network."""
