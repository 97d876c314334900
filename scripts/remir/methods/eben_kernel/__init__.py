"""The compiled search behind `remir.methods.eben`."""
