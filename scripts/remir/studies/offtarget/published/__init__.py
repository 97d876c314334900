"""The method of Taguchi (2018), with its tables."""
