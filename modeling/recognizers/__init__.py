"""The recognizers that read a picture at a fixed size: SATRN, Swin and ASTER."""
